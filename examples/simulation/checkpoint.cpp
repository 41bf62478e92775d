#include "checkpoint.hpp"

#include <cistern/openpmd.hpp>

#include <cmath>
#include <iostream>

namespace heat {
namespace {

namespace openpmd = cistern::openpmd;

constexpr double cell_metres = 1e-3;
constexpr double step_seconds = 0.05;
constexpr std::array axis_names{"z", "y", "x"};
constexpr openpmd::Quantity kelvin{.dimension = {.temperature = 1}};

double seconds(const State& state) { return static_cast<double>(state.step) * step_seconds; }

/// This rank's cells in the file, and in a `Field` between its ghost cells.
cistern::Block interior(const Domain& domain) {
    return cistern::placed(domain.cells, domain.offset, domain.shape)
        .within(domain.padded, {1, 1, 1});
}

openpmd::Region own_region(const Domain& domain) {
    openpmd::Region region;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double begin = domain.offset[axis];
        region.push_back({axis_names[axis], begin, begin + domain.shape[axis]});
    }
    return region;
}

void save_tracers(cistern::Writer& step, const Domain& domain, const std::vector<Tracer>& tracers) {
    const auto column = [&](auto which) { return cistern::copy(cistern::member(tracers, which)); };
    openpmd::Species species(step, "tracers", tracers.size(), cell_metres);
    species.put("id", column(&Tracer::id));
    species.put("hottest", column(&Tracer::hottest), kelvin);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        species.put_position(axis_names[axis], column(coordinates[axis]));
    }
    species.write_patches({{tracers.size(), own_region(domain)}});
}

/// Reads only the patches near this rank, and keeps the tracers that lie in its cells.
std::vector<Tracer> load_tracers(const cistern::Reader& file, const Domain& domain) {
    std::vector<Tracer> tracers;
    for (const cistern::Box& rows : openpmd::rows_near(file, "tracers", own_region(domain))) {
        std::vector<Tracer> near(rows.shape[0]);
        const auto read = [&](const std::string& name, auto which) {
            const auto record = openpmd::Component::of_species(file, "tracers", name);
            file.read_into(record.path(), cistern::member(near, which),
                           cistern::placed(record.shape(), rows.offset, rows.shape));
        };
        read("id", &Tracer::id);
        read("hottest", &Tracer::hottest);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            read(std::string("position/") + axis_names[axis], coordinates[axis]);
        }
        std::ranges::copy_if(near, std::back_inserter(tracers), [&](const Tracer& tracer) {
            return domain.owns(0, tracer.z) && domain.owns(1, tracer.y) && domain.owns(2, tracer.x);
        });
    }
    return tracers;
}

}  // namespace

void save(cistern::ParallelDataCollector& series, const Domain& domain, const State& state) {
    auto step = series.begin(state.step);
    step.set_time(seconds(state), "s");
    openpmd::describe_iteration(step, {.time = seconds(state), .dt = step_seconds});

    openpmd::Grid grid{.axes = {}, .unit_si = cell_metres};
    for (const char* name : axis_names) {
        grid.axes.push_back({.label = name, .position = 0.5});
    }
    openpmd::put_mesh(step, "temperature", cistern::copy(state.temperature), interior(domain), grid,
                      kelvin);
    save_tracers(step, domain, state.tracers);
    step.commit_async();  // The data was copied, so the simulation may go on.
    if (domain.rank == 0) {
        std::cout << "writing out/heat_" << state.step << ".h5\n" << std::flush;
    }
}

void record(cistern::History& extremes, const Domain& domain, const State& state) {
    double coldest = HUGE_VAL;
    double hottest = 0;
    domain.for_each_cell([&](const Index& cell) {
        coldest = std::min(coldest, state.temperature[domain.at(cell)]);
        hottest = std::max(hottest, state.temperature[domain.at(cell)]);
    });
    MPI_Allreduce(MPI_IN_PLACE, &coldest, 1, MPI_DOUBLE, MPI_MIN, domain.comm);
    MPI_Allreduce(MPI_IN_PLACE, &hottest, 1, MPI_DOUBLE, MPI_MAX, domain.comm);
    extremes.add(state.step,
                 {{"time", seconds(state)}, {"coldest", coldest}, {"hottest", hottest}});
}

void load(const cistern::Reader& file, const Domain& domain, State& state) {
    file.read_into("meshes/temperature", state.temperature, interior(domain));
    state.tracers = load_tracers(file, domain);
}

}  // namespace heat
