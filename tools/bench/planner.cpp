// cistern-bench-planner: what one rank computes in a round, for many simulated ranks, and what
// a whole iteration costs each role on a simulated cluster.

#include "simulation.hpp"
#include "statistics.hpp"
#include "workload.hpp"
#include "write/layout/chunking.hpp"
#include "write/layout/route.hpp"
#include "write/plan/merge.hpp"

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include <cstdio>
#include <fstream>
#include <numeric>

namespace {

namespace layout = cistern::layout;
namespace plan = cistern::plan;
using cistern::Box;
using cistern::Shape;
using cistern::detail::Placement;

constexpr std::size_t datasets = 100;
constexpr std::size_t decompositions = 4;

layout::Contribution contribution_of(Placement placement, const Shape& frame, const Box& box) {
    layout::Contribution contribution;
    contribution.placement = placement;
    contribution.frame = frame;
    contribution.axes = box.shape.size();
    contribution.add(box);
    return contribution;
}

/// Even tiles in 3-D, uneven ones in 2-D, uneven particles, and placed blocks out of rank order.
std::array<layout::Contribution, decompositions> contributions_of(std::uint64_t rank,
                                                                  std::uint64_t ranks) {
    const auto [nz, ny, nx] = bench::process_grid(ranks);
    const std::uint64_t slot = (rank % nx) * (ranks / nx) + rank / nx;
    return {contribution_of(Placement::tiled, {nz, ny, nx}, {{0, 0, 0}, {64, 64, 64}}),
            contribution_of(Placement::tiled, {nz * ny, nx},
                            {{0, 0}, {500 + rank / nx % 3, 500 + rank % nx % 2}}),
            contribution_of(Placement::joined, {}, {{0}, {1'000'000 + rank * 7919 % 100'000}}),
            contribution_of(
                Placement::placed, {32 * nz, 32 * ny, 32 * nx},
                {{slot / nx / ny * 32, slot / nx % ny * 32, slot % nx * 32}, {32, 32, 32}})};
}

plan::PackedRequests requests_of(std::uint64_t rank, std::uint64_t ranks, std::size_t count) {
    const auto contributions = contributions_of(rank, ranks);
    const auto spec =
        std::make_shared<const plan::DatasetSpec>(plan::DatasetSpec{cistern::type_of<float>()});
    plan::Requests requests;
    for (std::size_t index = 0; index < count; ++index) {
        requests.datasets["fields/" + std::to_string(1000 + index)] = {
            spec, contributions[index % decompositions]};
    }
    return plan::encode(requests);
}

/// What every rank holds after the gather. Datasets that are spread alike share their extents, so
/// one of each kind is enough to make a rank's.
cistern::RankBuffers gathered_contributions(int ranks) {
    const auto count = static_cast<std::uint64_t>(ranks);
    cistern::RankBuffers all;
    for (std::uint64_t rank = 0; rank < count; ++rank) {
        const plan::PackedRequests own = requests_of(rank, count, decompositions);
        const plan::RankGroup group{own.descriptions};
        all.push_back(plan::pack_missing(plan::merge_descriptions({&group, 1}, 0), own));
    }
    return all;
}

/// Sizes, offsets and the check for overlap; then chunks, and the cells of a rank in the middle.
void plan_round(const cistern::RankBuffers& gathered) {
    const std::size_t ranks = gathered.size();
    const plan::PackedRequests own = requests_of(ranks / 2, ranks, datasets);
    const plan::RankGroup group{own.descriptions};
    plan::MergedRequests merged = plan::merge_descriptions({&group, 1}, 0);
    plan::arrange(merged, gathered);
    for (const plan::MergedDecomposition& one : merged.decompositions) {
        const layout::Decomposition& spread = *one.planned->get();
        const Shape& chunk = one.planned->chunk_shape({.element_bytes = sizeof(float)});
        const Shape cell = layout::cell_shape(spread.shape, chunk, sizeof(float));
        const auto route = one.planned->route({cell, sizeof(float)}, static_cast<int>(ranks / 2));
        if (route->tasks.empty() || spread.blocks.size() != ranks || !spread.covers_all()) {
            throw std::logic_error("the plan of \"" + std::string(one.dataset) + "\" is wrong");
        }
    }
    if (merged.datasets.size() != datasets || merged.decompositions.size() != decompositions) {
        throw std::logic_error("the plan does not have the datasets that were given");
    }
}

nlohmann::ordered_json measure(int ranks, int repeats) {
    const cistern::RankBuffers gathered = gathered_contributions(ranks);
    std::vector<bench::Cost> costs(static_cast<std::size_t>(repeats));
    for (bench::Cost& cost : costs) {
        // The copy stands for the gather, whose memory counts.
        cost = bench::cost_of([&] { plan_round(cistern::RankBuffers(gathered)); }, [] {});
    }
    const bench::Summary summary = bench::summarize(costs);
    std::printf("%10d %11.4f %11.4f %11.1f\n", ranks, summary.lower_quartile, summary.median,
                static_cast<double>(summary.peak_bytes) / 1e6);
    return {{"ranks", ranks},
            {"lower_quartile", summary.lower_quartile},
            {"median", summary.median},
            {"peak_bytes", summary.peak_bytes}};
}

nlohmann::ordered_json report_simulation(const bench::SimulatedJob& job) {
    const bench::SimulationResult result = bench::simulate(job);
    const auto real = [](std::uint64_t number) { return static_cast<double>(number); };
    std::printf(
        "\n%.0f ranks on %.0f nodes, %.0f write calls: %.4g TB in %.0f chunks, "
        "%.2f%% of padding, %.1f MB of metadata\n",
        real(job.ranks), real(job.nodes), real(job.writes), real(result.data_bytes) / 1e12,
        real(result.chunks), 100 * real(result.padding_bytes) / real(result.data_bytes),
        real(result.metadata_bytes) / 1e6);
    std::printf("%10s %11s %11s %11s %11s %11s %11s\n", "role", "ranks", "seconds", "peak MB",
                "sent", "received", "opens");
    nlohmann::ordered_json roles;
    for (const bench::RoleCost& role : result.roles) {
        std::printf("%10s %11.0f %11.3f %11.1f %11.0f %11.0f %11.0f\n", role.role.c_str(),
                    real(role.ranks), role.planning.seconds, real(role.planning.peak_bytes) / 1e6,
                    real(role.messages_sent), real(role.messages_received), real(role.opens));
        roles.push_back({{"role", role.role},
                         {"ranks", role.ranks},
                         {"seconds", role.planning.seconds},
                         {"peak_bytes", role.planning.peak_bytes},
                         {"messages_sent", role.messages_sent},
                         {"messages_received", role.messages_received},
                         {"opens", role.opens}});
    }
    return {{"ranks", job.ranks},
            {"nodes", job.nodes},
            {"writes", job.writes},
            {"data_bytes", result.data_bytes},
            {"padding_bytes", result.padding_bytes},
            {"metadata_bytes", result.metadata_bytes},
            {"chunks", result.chunks},
            {"roles", roles}};
}

void add_simulation_options(CLI::App& app, bool& is_wanted, bench::SimulatedJob& job) {
    app.add_flag("--simulate", is_wanted, "Also plan a whole iteration for a simulated cluster");
    app.add_option("--cluster-ranks", job.ranks, "Its ranks")->check(CLI::Range(1, 10'000'000));
    app.add_option("--nodes", job.nodes, "Its nodes")->check(CLI::Range(1, 10'000'000));
    app.add_option("--terabytes", job.terabytes, "The iteration's size")
        ->check(CLI::Range(1e-9, 1e4));
    app.add_option("--lustre-objects", job.objects, "Deal the stripes over so many, as on Lustre")
        ->check(CLI::Range(0, 2000));
    app.add_option("--writes", job.writes, "Its write calls")->check(CLI::Range(1, 1'000'000));
}

}  // namespace

int main(int argc, char** argv) {
    std::vector<int> rank_counts{100'000, 1'000'000};
    int repeats = 5;
    std::string json_path;
    CLI::App app("Times the planner on 100 datasets in 4 decompositions. It needs no mpirun.");
    app.option_defaults()->always_capture_default();
    app.add_option("--ranks", rank_counts, "Simulated ranks")
        ->delimiter(',')
        ->check(CLI::Range(1, 100'000'000));
    app.add_option("-r,--repeats", repeats, "Runs of each")->check(CLI::Range(1, 1000));
    app.add_option("--json", json_path, "Also write the results to this file");
    bool simulates = false;
    bench::SimulatedJob job;
    add_simulation_options(app, simulates, job);
    CLI11_PARSE(app, argc, argv);

    try {
        std::printf("%10s %11s %11s %11s\n", "ranks", "quartile s", "median s", "peak MB");
        nlohmann::ordered_json results;
        for (const int ranks : rank_counts) {
            results["planner"].push_back(measure(ranks, repeats));
        }
        if (simulates) {
            results["simulation"] = report_simulation(job);
        }
        if (!json_path.empty() && !(std::ofstream(json_path) << results.dump(1) << '\n'
                                                             << std::flush)) {
            throw std::runtime_error("cannot write " + json_path);
        }
    } catch (const std::exception& error) {
        std::fprintf(stderr, "cistern-bench-planner: %s\n", error.what());
        return 1;
    }
}
