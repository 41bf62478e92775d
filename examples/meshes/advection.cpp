/// \file
/// A blob of dye carried round in a vortex, on three levels of patches that follow it.
///
///     mpirun -n 3 advection out/dye 100
///     mpirun -n 2 advection out/dye 200     # Goes on from step 100.

#include "main.hpp"

#include <cistern/cistern.hpp>
#include <cistern/mesh.hpp>

#include <cmath>

namespace {

namespace mesh = cistern::mesh;

constexpr std::size_t levels = 3;
constexpr std::size_t side = 8;  ///< Of a patch, which has one more ghost cell on each side.
constexpr double dt = 0.005;

/// Along each axis of the unit square.
constexpr std::size_t cells_of(std::size_t level) { return std::size_t{32} << level; }

double centre_of(std::size_t level, std::size_t cell) {
    return (static_cast<double>(cell) + 0.5) / static_cast<double>(cells_of(level));
}

/// This rank's patches, and the dye in each.
struct Part {
    std::vector<mesh::Patch> patches;
    std::vector<std::vector<double>> dye;

    std::vector<double>& add(const mesh::Patch& patch) {
        patches.push_back(patch);
        return dye.emplace_back((side + 2) * (side + 2));
    }
};

/// A whole level on every rank. A large code would ask only for the cells around its own patches.
struct Level {
    explicit Level(std::size_t level) : cells(cells_of(level)), values(cells * cells) {}

    /// The square wraps round.
    double& at(std::size_t y, std::size_t x) { return values[y % cells * cells + x % cells]; }

    std::size_t cells;
    std::vector<double> values;
};

/// Calls `visit(y, x, index)` for the cells of a patch, with their index in its array.
template <class Visit>
void for_each_cell(const mesh::Patch& patch, std::size_t ghosts, const Visit& visit) {
    for (std::size_t row = 1 - ghosts; row <= side + ghosts; ++row) {
        for (std::size_t column = 1 - ghosts; column <= side + ghosts; ++column) {
            visit(patch.box.offset[0] + row - 1, patch.box.offset[1] + column - 1,
                  row * (side + 2) + column);
        }
    }
}

std::vector<Level> first_levels() {
    std::vector<Level> all;
    for (std::size_t number = 0; number < levels; ++number) {
        Level& level = all.emplace_back(number);
        for (std::size_t index = 0; index < level.values.size(); ++index) {
            const double distance = std::hypot(centre_of(number, index / level.cells) - 0.5,
                                               centre_of(number, index % level.cells) - 0.75);
            level.values[index] = std::exp(-distance * distance / 0.005);
        }
    }
    return all;
}

/// Gathers the patches. A cell that has finer ones takes their mean, and a cell without a patch the
/// value of the coarser one.
std::vector<Level> gather(const Part& part) {
    constexpr double missing = -1;
    std::vector<Level> all;
    for (std::size_t number = 0; number < levels; ++number) {
        std::ranges::fill(all.emplace_back(number).values, missing);
    }
    for (std::size_t index = 0; index < part.patches.size(); ++index) {
        for_each_cell(part.patches[index], 0, [&](std::size_t y, std::size_t x, std::size_t cell) {
            all[part.patches[index].level].at(y, x) = part.dye[index][cell];
        });
    }
    for (Level& level : all) {
        MPI_Allreduce(MPI_IN_PLACE, level.values.data(), static_cast<int>(level.values.size()),
                      MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
    for (std::size_t number = levels - 1; number > 0; --number) {
        Level& fine = all[number];
        for (std::size_t y = 0; y < fine.cells; y += 2) {
            for (std::size_t x = 0; x < fine.cells; x += 2) {
                if (fine.at(y, x) != missing) {
                    all[number - 1].at(y / 2, x / 2) = (fine.at(y, x) + fine.at(y, x + 1) +
                                                        fine.at(y + 1, x) + fine.at(y + 1, x + 1)) /
                                                       4;
                }
            }
        }
    }
    for (std::size_t number = 1; number < levels; ++number) {
        Level& fine = all[number];
        for (std::size_t index = 0; index < fine.values.size(); ++index) {
            if (fine.values[index] == missing) {
                fine.values[index] =
                    all[number - 1].at(index / fine.cells / 2, index % fine.cells / 2);
            }
        }
    }
    return all;
}

/// Lays patches where there is dye, deals them out in turn, and fills them and their ghost cells.
Part regrid(std::vector<Level> all, int rank, int ranks) {
    constexpr std::array<double, levels> least_dye{0, 0.005, 0.1};
    Part part;
    int dealt = 0;
    for (std::size_t number = 0; number < levels; ++number) {
        Level& level = all[number];
        const std::size_t across = level.cells / side;
        for (std::size_t tile = 0; tile < across * across; ++tile) {
            const mesh::Patch patch{number,
                                    {{tile / across * side, tile % across * side}, {side, side}}};
            double most = 0;
            for_each_cell(patch, 1, [&](std::size_t y, std::size_t x, std::size_t) {
                most = std::max(most, level.at(y, x));
            });
            if (most >= least_dye[number] && dealt++ % ranks == rank) {
                std::vector<double>& dye = part.add(patch);
                for_each_cell(patch, 1, [&](std::size_t y, std::size_t x, std::size_t cell) {
                    dye[cell] = level.at(y, x);
                });
            }
        }
    }
    return part;
}

/// One upwind step of a rotation about the square's centre.
void step_upwind(const mesh::Patch& patch, std::vector<double>& dye) {
    const std::vector<double> old = dye;
    const double courant = dt * static_cast<double>(cells_of(patch.level));
    for_each_cell(patch, 0, [&](std::size_t y, std::size_t x, std::size_t cell) {
        const double along_x = courant * (0.5 - centre_of(patch.level, y));
        const double along_y = courant * (centre_of(patch.level, x) - 0.5);
        dye[cell] +=
            std::abs(along_x) * (old[along_x > 0 ? cell - 1 : cell + 1] - old[cell]) +
            std::abs(along_y) * (old[along_y > 0 ? cell - side - 2 : cell + side + 2] - old[cell]);
    });
}

void save(cistern::ParallelDataCollector& series, std::uint64_t step, const Part& part) {
    const double spacing = 1.0 / cells_of(0);
    auto out = series.begin(step);
    mesh::AmrWriter amr(
        out, "amr",
        {.origin = {0, 0}, .spacing = {spacing, spacing}, .ratios = {{2}, {2}}, .unit = "m"},
        part.patches);
    amr.put("dye", [&](std::size_t patch) { return cistern::borrow(part.dye[patch]); },
            {.ghosts = {1}, .unit = "kg/m^3"});
    out.set_time(static_cast<double>(step) * dt);
    out.commit();
}

/// An even share of the stored patches, whatever the number of ranks that wrote them.
Part load(const cistern::Reader& in) {
    const mesh::AmrReader amr(in, "amr");
    Part part;
    for (const std::size_t patch : amr.share()) {
        amr.read_into("dye", patch, part.add(amr.patches()[patch]), {1});
    }
    return part;
}

void run(const example::Job& job) {
    cistern::ParallelDataCollector series(MPI_COMM_WORLD, job.series, cistern::Access::create);
    Part part;
    const auto restored = series.restore([&](const cistern::Reader& in) { part = load(in); });
    for (std::uint64_t step = restored.value_or(0) + 1; step <= job.last_step; ++step) {
        part = regrid(step == 1 ? first_levels() : gather(part), job.rank, job.ranks);
        for (std::size_t patch = 0; patch < part.patches.size(); ++patch) {
            step_upwind(part.patches[patch], part.dye[patch]);
        }
        if (step % 50 == 0 || step == job.last_step) {
            save(series, step, part);
        }
    }
}

}  // namespace

int main(int argc, char** argv) { return example::main(argc, argv, run); }
