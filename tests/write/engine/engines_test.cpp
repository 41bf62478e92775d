/// \file
/// Seeded random decompositions, types and options give the model's file through both engines.

#include "write/collector/dice.hpp"
#include "write/collector/harness.hpp"

#include <cstring>

using namespace cistern;
using namespace test;

namespace {

/// The numbers 0 to 99 in one type.
template <class T>
Value palette() {
    std::array<T, 100> values{};
    for (int i = 0; i < 100; ++i) {
        values[i] = static_cast<T>(i);
    }
    return to_value(values);
}

struct Piece {
    Box box;
    int rank = 0;
    int round = 0;
};

/// One dataset and who gives which part of it when. Every rank makes the same.
class RandomDataset {
public:
    explicit RandomDataset(Dice& dice)
        : palette_(
              dice.pick<Value>({palette<std::uint8_t>(), palette<std::int16_t>(), palette<float>(),
                                palette<std::int64_t>(), palette<std::complex<double>>()})),
          shape_(Shape::filled(1 + dice.below(4), 0)),
          placement_(dice.below(4)) {
        const std::uint64_t most = dice.one_in(3) ? Ids{40000, 300, 60, 22}[shape_.size() - 1] : 9;
        Shape chunk = shape_;
        for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
            shape_[axis] = 1 + dice.below(most);
            chunk[axis] = shape_[axis] / 4 + 1 + dice.below(shape_[axis]);
        }
        options_ = {dice.one_in(2) ? Chunks(chunk) : Chunks(), {}, dice.one_in(3)};
        if (dice.one_in(8)) {
            options_ = {Chunks::none()};
        }
        if (placement_ == joining) {
            make_slabs(dice);
        } else if (placement_ == tiling) {
            make_tiles(dice);
        } else {
            scatter(dice, {Shape::filled(shape_.size(), 0), shape_}, 5);
        }
    }

    void put(Writer& step, const std::string& name, int round, Dice& own) const {
        for (const Piece& piece : pieces_) {
            if (piece.rank == rank() && piece.round == round) {
                put(step, name, piece.box, own);
            }
        }
    }

    [[nodiscard]] Value expected() const {
        Value value{palette_.type, shape_, std::vector<std::byte>(shape_.elements() * width())};
        for (const Piece& piece : pieces_) {
            fill(value.bytes, positions(shape_, piece.box), piece.box);
        }
        return value;
    }

private:
    static constexpr std::uint64_t joining = 0;
    static constexpr std::uint64_t tiling = 1;

    [[nodiscard]] std::size_t width() const { return palette_.type.size(); }

    /// Writes the values of `box` to the elements `targets`.
    void fill(std::vector<std::byte>& bytes, const std::vector<std::size_t>& targets,
              const Box& box) const {
        const std::size_t size = width();
        for (std::size_t i = 0; const std::size_t at : positions(shape_, box)) {
            const std::size_t colour = 1 + (at + at / 97) % 99;
            std::memcpy(&bytes[targets[i++] * size], &palette_.bytes[colour * size], size);
        }
    }

    /// Gives a block from within a buffer that may have ghost cells and strides.
    void put(Writer& step, const std::string& name, const Box& box, Dice& own) const {
        Shape buffer = box.shape;
        Shape start = box.shape;
        Shape stride = box.shape;
        const bool is_dense = own.one_in(2);
        for (std::size_t axis = 0; axis < buffer.size(); ++axis) {
            start[axis] = is_dense ? 0 : own.below(3);
            stride[axis] = !is_dense && own.one_in(4) ? 2 : 1;
            buffer[axis] = 2 * start[axis] + box.shape[axis] * stride[axis];
        }
        std::vector<std::byte> bytes(buffer.elements() * width(), std::byte{0x7e});
        fill(bytes, positions(buffer, {start, box.shape}, stride), box);
        const Block block = placement_ == joining  ? joined(box.shape)
                            : placement_ == tiling ? tiled(grid_, box.shape)
                                                   : placed(shape_, box.offset, box.shape);
        step.put(name, copy(Buffer{palette_.type, bytes.data(), buffer.elements()}),
                 block.within(buffer, start, stride), options_);
    }

    void make_slabs(Dice& dice) {
        const int rounds = options_.resizable == true ? 3 : 1;
        const Ids lines = dice.cuts(shape_[0], 2UL * rounds * size());
        for (int k = 0; k < 2 * rounds * size(); ++k) {
            Box box{Shape::filled(shape_.size(), 0), shape_};
            box.offset[0] = lines[k];
            box.shape[0] = lines[k + 1] - lines[k];
            pieces_.push_back({box, k / 2 % size(), k / 2 / size()});
        }
    }

    void make_tiles(Dice& dice) {
        grid_ = Shape::filled(shape_.size(), 1);
        for (const int factor : size() == 4 ? Ints{2, 2} : Ints{size()}) {
            grid_[dice.below(grid_.size())] *= factor;
        }
        pieces_.assign(size(), {{shape_, shape_}, 0, static_cast<int>(dice.below(3))});
        std::uint64_t faster = 1;
        for (std::size_t axis = grid_.size(); axis-- > 0; faster *= grid_[axis]) {
            const Ids lines = dice.cuts(shape_[axis], grid_[axis]);
            for (int owner = 0; owner < size(); ++owner) {
                const std::uint64_t place = owner / faster % grid_[axis];
                pieces_[owner].rank = owner;
                pieces_[owner].box.offset[axis] = lines[place];
                pieces_[owner].box.shape[axis] = lines[place + 1] - lines[place];
            }
        }
    }

    /// Cuts a box up, leaves some parts out, and deals the others to any rank and round.
    void scatter(Dice& dice, const Box& box, int depth) {
        if (depth == 0 || dice.one_in(6)) {
            if (pieces_.empty() || placement_ == 2 || !dice.one_in(4)) {
                pieces_.push_back(
                    {box, static_cast<int>(dice.below(size())), static_cast<int>(dice.below(3))});
            }
            return;
        }
        const std::size_t axis = dice.below(shape_.size());
        Box low = box;
        Box high = box;
        low.shape[axis] = dice.below(box.shape[axis] + 1);
        high.offset[axis] += low.shape[axis];
        high.shape[axis] -= low.shape[axis];
        scatter(dice, low, depth - 1);
        scatter(dice, high, depth - 1);
    }

    Value palette_;
    Shape shape_;
    std::uint64_t placement_;  ///< Joined, tiled, placed all over, or placed with holes.
    Shape grid_;
    DatasetOptions options_;
    std::vector<Piece> pieces_;
};

struct BothEngines : Run {
    /// h5diff has no plugins, so it compares only the files whose filters are stock.
    void check_random_files(bool is_stock);
};

void BothEngines::check_random_files(bool is_stock) {
    for (const unsigned number : seeds(3)) {
        const unsigned seed = 2 * number + (is_stock ? 0 : 1);
        BOOST_TEST_INFO_SCOPE("seed " << seed);
        Dice dice(seed);
        const std::vector<Compression> compressions{
            Compression::none(), is_stock ? Compression::gzip(1) : Compression::zstd(),
            Compression::none(), is_stock ? Compression::gzip(3) : Compression::lz4()};
        const bool has_checksums = dice.one_in(4);
        const bool is_collective = dice.one_in(3);
        std::vector<RandomDataset> datasets;
        Options filtered{.checksum = has_checksums};
        while (datasets.size() < 10) {
            filtered.datasets.push_back(
                {std::to_string(datasets.size()), {.compression = dice.pick(compressions)}});
            datasets.emplace_back(dice);
        }

        const Work work = [&](Writer& step) {
            Dice own(seed * 100 + rank);
            for (int round = 0; round < 3; ++round) {
                step.flush();
                for (std::size_t i = 0; i < datasets.size(); ++i) {
                    datasets[i].put(step, std::to_string(i), round, own);
                }
            }
        };
        for (const Engine engine : {Engine::direct, Engine::mpio}) {
            series = directory / (engine == Engine::direct ? "direct" : "mpio");
            BOOST_TEST_INFO_SCOPE(series.filename());
            Options options = has_filters(engine) ? filtered : Options();
            options.engine = engine;
            options.collective = is_collective;
            const Stored stored = write(seed, work, Access::create, options);
            for (std::size_t i = 0; i < datasets.size(); ++i) {
                stored.has(std::to_string(i), datasets[i].expected());
            }
        }
        if (is_stock && rank == 0) {
            BOOST_CHECK_EQUAL(run({"h5diff", Series::open(directory / "direct").file(seed),
                                   Series::open(directory / "mpio").file(seed), "/data"}),
                              0);
        }
    }
}

}  // namespace

BOOST_FIXTURE_TEST_CASE(both_engines_write_the_models_file, BothEngines) {
    check_random_files(true);
}

BOOST_FIXTURE_TEST_CASE(both_engines_write_it_with_zstd_and_lz4, BothEngines,
                        *needs_conda_python()) {
    check_random_files(false);
}
