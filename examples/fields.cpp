/// \file
/// A 3-D field with ghost cells: written in tiles, read back in other tiles, and made smaller.

#include "support.hpp"

#include <cistern/cistern.hpp>
#include <cistern/views.hpp>

#include <cmath>

namespace {

using example::expect;

// Each rank's cells, without ghost cells.
constexpr int nz = 4;
constexpr int ny = 6;
constexpr int nx = 8;

double temperature_at(std::uint64_t z, std::uint64_t y, std::uint64_t x) {
    return 100.0 * static_cast<double>(z) + static_cast<double>(y) + static_cast<double>(x) / 1000;
}

/// A box of the field, within a layer of ghost cells that hold -1.
std::vector<double> with_ghosts(const cistern::Box& box) {
    const auto& [offset, shape] = box;
    std::vector<double> t((shape[0] + 2) * (shape[1] + 2) * (shape[2] + 2), -1);
    for (std::uint64_t z = 0; z < shape[0]; ++z) {
        for (std::uint64_t y = 0; y < shape[1]; ++y) {
            for (std::uint64_t x = 0; x < shape[2]; ++x) {
                t[((z + 1) * (shape[1] + 2) + y + 1) * (shape[2] + 2) + x + 1] =
                    temperature_at(offset[0] + z, offset[1] + y, offset[2] + x);
            }
        }
    }
    return t;
}

/// The largest difference between a dataset and the field.
double largest_error(const cistern::Reader& in, const std::string& name) {
    const cistern::Shape shape = in.info(name).shape;
    const std::vector<double> values = in.read<double>(name);
    double largest = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
        const double exact =
            temperature_at(i / shape[2] / shape[1], i / shape[2] % shape[1], i % shape[2]);
        largest = std::max(largest, std::abs(values[i] - exact));
    }
    return largest;
}

/// The ranks form a grid of `pz` by `py` by `px`, and this one's tile starts at `offset`.
struct Tiling {
    int pz;
    int py;
    int px;
    cistern::Shape offset;
};

cistern::Block write_in_tiles(const Tiling& tiling, const std::vector<double>& t) {
    const auto& [pz, py, px, offset] = tiling;
    cistern::ParallelDataCollector series(MPI_COMM_WORLD, "out/sim", cistern::Access::create);

    // This rank has nz x ny x nx cells, and `t` has one more layer on each side.
    cistern::Block interior =
        cistern::tiled({pz, py, px}, {nz, ny, nx}).within({nz + 2, ny + 2, nx + 2}, {1, 1, 1});

    auto step = series.begin(100);
    step.write("fields/T", t, interior);
    step.set_attribute("fields/T", "unit", "K");
    step.commit();

    expect(largest_error(series.read(100), "fields/T") == 0, "the tiles make up the field");
    return interior;
}

void write_in_other_ways(int rank, const Tiling& tiling, const std::vector<double>& t) {
    const auto& [pz, py, px, offset] = tiling;
    cistern::ParallelDataCollector series(MPI_COMM_WORLD, "out/ways", cistern::Access::create);
    auto step = series.begin(100);

    const cistern::Shape global{pz * nz, py * ny, px * nx};
    const cistern::Block box = cistern::placed(global, offset, {nz, ny, nx});
    step.write("placed/T", t, box.within({nz + 2, ny + 2, nx + 2}, {1, 1, 1}));

    const std::vector<double> ex(cistern::Shape{nz, ny, nx + 1}.elements(), 1);
    // There is one face more than there are cells along x, on each rank and in the whole field.
    const cistern::Shape faces{global[0], global[1], global[2] + 1};
    step.write("placed/Ex", ex, cistern::placed(faces, offset, {nz, ny, nx + 1}).shared());

    // Here the rank's coordinate along z changes fastest.
    const cistern::Shape place{rank % pz, rank / pz % py, rank / (pz * py)};
    const cistern::Block tile = cistern::tiled({pz, py, px}, {nz, ny, nx}).at(place);
    const auto own = with_ghosts({{place[0] * nz, place[1] * ny, place[2] * nx}, {nz, ny, nx}});
    step.write("renumbered/T", own, tile.within({nz + 2, ny + 2, nx + 2}, {1, 1, 1}));
    step.commit();

    const cistern::Reader in = series.read(100);
    expect(largest_error(in, "placed/T") == 0, "placed blocks make up the field");
    expect(in.read<int>("placed/Ex") == std::vector(faces.elements(), 1), "faces are shared");
    expect(largest_error(in, "renumbered/T") == 0, "tiles lie at their coordinates");
}

void read_in_tiles() {
    cistern::ParallelDataCollector series(MPI_COMM_WORLD, "out/sim", cistern::Access::read_only);
    const cistern::Reader in = series.read(100);

    const cistern::Shape global = in.info("fields/T").shape;
    const auto [offset, shape] = in.share("fields/T", {0, 0, 0});  // Or a box of your own choice.
    const cistern::Shape padded{shape[0] + 2, shape[1] + 2, shape[2] + 2};

    std::vector<double> t(padded.elements(), -1);
    in.read_into("fields/T", t, cistern::placed(global, offset, shape).within(padded, {1, 1, 1}));

    expect(t == with_ghosts({offset, shape}), "a read fills the interior, and only that");
}

void write_vectors(const std::vector<double>& t, const cistern::Block& interior) {
    std::vector<double> e;
    for (const double value : t) {
        e.insert(e.end(), {0, value, 0});
    }
    cistern::ParallelDataCollector series(MPI_COMM_WORLD, "out/vectors", cistern::Access::create);
    auto step = series.begin(100);
    // `e` is laid out as e[z][y][x][component].
    cistern::write_components(step, {"E/x", "E/y", "E/z"}, e, cistern::Components::trailing,
                              interior);
    step.commit();
    expect(largest_error(series.read(100), "E/y") == 0, "each component is a dataset");
}

void write_less(const std::vector<double>& t, const cistern::Block& interior) {
    cistern::ParallelDataCollector series(MPI_COMM_WORLD, "out/less", cistern::Access::create);
    auto step = series.begin(100);

    const auto gzip = cistern::Compression::gzip();
    step.write("single/T", t, interior, {.store_as = cistern::type_of<float>()});  // Half the size.
    step.write("absolute/T", t, interior, {.compression = gzip, .tolerance = 0.01});  // To 0.01 K.
    step.write("relative/T", t, interior, {.compression = gzip, .significant_bits = 9});  // 0.1%.

    cistern::write_slice(step, "plane/T", t, interior, {{0, 2}});         // T[2, :, :]
    cistern::write_slice(step, "line/T", t, interior, {{0, 2}, {1, 5}});  // T[2, 5, :]
    cistern::write_coarsened(step, "coarse/T", t, interior, {4, 4, 4});   // A 64th of the cells.
    step.commit();

    const cistern::Reader in = series.read(100);
    const double hottest = in.read<double>("single/T").back();
    expect(in.info("single/T").type == cistern::type_of<float>(), "floats in the file");
    expect(largest_error(in, "absolute/T") <= 0.01, "the tolerance holds");
    expect(largest_error(in, "relative/T") <= hottest / 1000, "nine bits are kept");
    expect(in.read<double>("plane/T")[1] == temperature_at(2, 0, 1), "the plane at z = 2");
    expect(in.read<double>("line/T")[1] == temperature_at(2, 5, 1), "the line at z = 2, y = 5");
    expect(std::abs(in.read<double>("coarse/T")[0] - 151.5015) < 1e-9, "the mean of 64 cells");
}

void name_the_axes(int rank, int px, const std::vector<double>& t, const cistern::Block& interior) {
    std::vector<double> x;
    for (int cell = 0; rank == 0 && cell < px * nx; ++cell) {
        x.push_back(0.25 * cell);
    }
    cistern::ParallelDataCollector series(MPI_COMM_WORLD, "out/named", cistern::Access::create);
    auto step = series.begin(100);
    step.write("T", t, interior, {.dimensions = {"z", "y", "x"}});
    step.write("x", x);  // Here rank 0 has all coordinates, and the other ranks have none.
    step.set_attribute("x", "units", "m");
    step.commit();
    expect(series.read(100).info("T").dimensions.at(2) == "x", "the axes have names");
}

void run(int rank, int ranks) {
    std::array<int, 3> grid{};
    MPI_Dims_create(ranks, 3, grid.data());
    const auto [pz, py, px] = grid;
    const Tiling tiling{pz, py, px, {rank / (py * px) * nz, rank / px % py * ny, rank % px * nx}};
    const std::vector<double> t = with_ghosts({tiling.offset, {nz, ny, nx}});

    const cistern::Block interior = write_in_tiles(tiling, t);
    write_in_other_ways(rank, tiling, t);
    read_in_tiles();
    write_vectors(t, interior);
    write_less(t, interior);
    name_the_axes(rank, px, t, interior);
}

}  // namespace

int main() { return example::with_mpi(run); }
