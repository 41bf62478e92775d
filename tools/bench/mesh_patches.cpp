// A field on many uneven patches, beside raw files.

#include "base/sys/file.hpp"
#include "meshes.hpp"

#include <cistern/amr.hpp>
#include <cistern/cistern.hpp>

#include <numeric>
#include <random>

namespace bench {
namespace {

using namespace cistern;

constexpr const char* raw_write = "raw files";
constexpr const char* plain_write = "Patches, write";
constexpr const char* ghost_write = "Patches with ghost cells, write";

/// This rank's patches, and their arrays one behind the other. A cell's value is its position
/// there.
struct Patches {
    Patches(const MeshTimer& timer, double scale, std::uint64_t ghost_cells) : ghosts(ghost_cells) {
        constexpr std::uint64_t largest = 24;
        constexpr std::uint64_t across = 22;
        std::mt19937_64 random(1);
        const auto side = [&] { return largest - random() % 17; };
        for (int index = 0; index < std::max(1e4 * scale, 10.0); ++index) {
            const auto place = static_cast<std::uint64_t>(index);
            const mesh::Patch patch{random() % 3,
                                    {{place / across / across * largest,
                                      place / across % across * largest, place % across * largest},
                                     {side(), side(), side()}}};
            bytes += patch.box.shape.elements() * sizeof(double);
            if (index % timer.ranks == timer.rank) {
                const Shape& cells = patch.box.shape;
                list.push_back(patch);
                starts.push_back(starts.back() + (cells[0] + 2 * ghosts) * (cells[1] + 2 * ghosts) *
                                                     (cells[2] + 2 * ghosts));
            }
        }
        values.resize(starts.back());
        std::iota(values.begin(), values.end(), 0.0);
    }

    [[nodiscard]] std::span<const double> array(std::size_t patch) const {
        return std::span(values).subspan(starts[patch], starts[patch + 1] - starts[patch]);
    }

    std::uint64_t ghosts;
    std::uint64_t bytes = 0;  ///< Of all ranks, without ghost cells.
    std::vector<mesh::Patch> list;
    std::vector<std::size_t> starts{0};
    std::vector<double> values;
};

void write_raw(const MeshTimer& timer, const Patches& patches) {
    sys::File file(timer.directory / std::to_string(timer.rank), sys::File::Mode::create_new);
    file.allocate(0, patches.values.size() * sizeof(double));
    file.write(0, std::as_bytes(std::span(patches.values)));
    file.close();
}

void write_hierarchy(const MeshTimer& timer, const Patches& patches) {
    ParallelDataCollector out(MPI_COMM_WORLD, timer.series(), Access::create);
    Writer step = out.begin(0);
    mesh::AmrWriter amr(step, "amr", {{0, 0, 0}, {1, 1, 1}, {{2}, {2}}}, patches.list);
    amr.put("rho", [&](std::size_t patch) { return borrow(patches.array(patch)); },
            {.ghosts = {patches.ghosts}});
    step.commit();
}

void verify(const MeshTimer& timer, const Patches& patches) {
    const mesh::AmrReader amr(Series::open(timer.series()).read(0), "amr");
    for (std::size_t index = 0; index < patches.list.size(); ++index) {
        const auto& [level, box] = patches.list[index];
        const std::span<const double> expected = patches.array(index);
        const std::size_t patch = amr.meeting(level, box).at(0);
        // All cells start out wrong, and the ghost cells stay so.
        std::vector<double> array(expected.begin(), expected.end());
        std::ranges::transform(array, array.begin(), [](double value) { return -1 - value; });
        amr.read_into("rho", patch, array, {patches.ghosts});
        const auto right = std::inner_product(array.begin(), array.end(), expected.begin(),
                                              std::uint64_t{0}, std::plus<>(), std::equal_to<>());
        if (right != box.shape.elements()) {
            throw std::runtime_error("patch " + to_string(box) + " came back changed");
        }
    }
}

}  // namespace

std::vector<MeshResult> measure_patches(const Settings& settings) {
    MeshTimer timer(settings);
    const Patches plain(timer, settings.scale, 0);
    const Patches with_ghosts(timer, settings.scale, 1);
    for (int repeat = 0; repeat < settings.repeats; ++repeat) {
        timer.time_write(raw_write, plain.bytes, [&] { write_raw(timer, plain); });
        for (const Patches* patches : {&plain, &with_ghosts}) {
            timer.time_write(patches == &plain ? plain_write : ghost_write, plain.bytes,
                             [&] { write_hierarchy(timer, *patches); });
            if (settings.verify && repeat == 0) {
                verify(timer, *patches);
            }
        }
    }
    return {timer.compare(plain_write, raw_write, 1.5),
            timer.compare(ghost_write, raw_write, 1.5),
            {"Patches, file size", "the data", "MB",
             static_cast<double>(tree_bytes(timer.directory)) / 1e6,
             static_cast<double>(plain.bytes) / 1e6, 1.1}};
}

}  // namespace bench
