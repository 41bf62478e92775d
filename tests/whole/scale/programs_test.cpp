/// \file
/// Random programs go through every builder of files. Cistern's reader must find the model's
/// contents after each job; at the end so must h5py, and h5diff must find the files alike.

#include "read/source.hpp"
#include "read/verify.hpp"
#include "whole/scale/program.hpp"
#include "whole/scale/small_cache.hpp"
#include "write/collector/dice.hpp"

#include <fstream>

using namespace cistern;
using namespace test;
namespace fs = std::filesystem;

namespace {

/// One way to run a program.
struct Route {
    std::string name;
    std::optional<Engine> engine;  ///< Without one, the engines alternate.
    bool mpio_has_filters = false;
    /// An empty iteration is committed first, so that all is written as a change to a file.
    bool always_changes = false;
    /// Of an iteration that no later job changes. Even the smallest datasets go to them.
    std::optional<Subfiles> subfiles = {};
};

const Route direct{"direct", Engine::direct};
const Route direct_changes{"direct-changes", Engine::direct, false, true};

/// Thrown through a `Writer` in order to abandon it.
struct Abandoned {};

/// Whether the job's iteration may have subfiles: no job may change it afterwards.
bool allows_subfiles(const Program& program, const Job& job) {
    return !program.is_one_file && std::ranges::none_of(program.jobs, [&](const Job& later) {
        return &later > &job && later.id == job.id && later.access != Access::create;
    });
}

/// Every byte under the seal must pass, also those that no read needs.
void check_seal(const Reader& file) {
    BOOST_CHECK(file.is_sealed());
    const reader::File& whole = reader::Source::of(file).file();
    reader::SealedBytes all;
    all.add(whole);
    all.add_all_below(format::decode::root_of(whole));
    reader::expect_no_damage(all.find_damage());
}

void run_job(const Job& job, const Route& route, const fs::path& series, bool exists,
             bool may_have_subfiles) {
    const bool may_filter = route.engine != Engine::mpio || route.mpio_has_filters;
    const bool needs_direct = job.may_filter && !route.mpio_has_filters;
    Options options{.engine = route.engine.value_or(needs_direct ? Engine::direct : job.engine),
                    .checksum = job.checksum && may_filter,
                    .collective = job.collective};
    if (route.subfiles && may_have_subfiles) {
        options.subfiles = route.subfiles;
        options.stripe_bytes = 8;
    }
    Access access = job.access;
    if (route.always_changes && job.end != Job::End::abandon &&
        (access == Access::create || !exists)) {
        ParallelDataCollector(MPI_COMM_WORLD, series, access, options).begin(job.id).commit();
        access = Access::read_write;
    }

    ParallelDataCollector out(MPI_COMM_WORLD, series, access, options);
    try {
        Writer step = out.begin(job.id);
        for (const Call& call : job.calls) {
            if (call.rank == Call::every_rank || call.rank == rank()) {
                call.make(step, may_filter);
            }
        }
        if (job.end == Job::End::abandon) {
            throw Abandoned();
        }
        const bool has_background = options.engine == Engine::direct;
        job.end == Job::End::commit_async&& has_background ? step.commit_async() : step.commit();
    } catch (const Abandoned&) {
        BOOST_CHECK(out.iterations().size() == job.outcome.size());
    }
    out.wait();
    out.together([&] {
        for (const auto& [id, iteration] : job.outcome) {
            if (rank() == size() - 1) {
                const Reader file = Series::open(series).read(id);
                iteration.check(file);
                check_seal(file);
            }
        }
    });
    out.close();
}

void run_program(const Program& program, const Route& route, const fs::path& directory) {
    const fs::path series = directory / route.name / (program.is_one_file ? "all.h5" : "sim");
    const Job* previous = nullptr;
    for (const Job& job : program.jobs) {
        try {
            run_job(job, route, series, previous != nullptr && previous->outcome.contains(job.id),
                    allows_subfiles(program, job));
        } catch (const Error& error) {  // It is the same on all ranks.
            BOOST_CHECK_MESSAGE(rank() != 0, route.name << ", job " << &job - program.jobs.data()
                                                        << ": " << error.what());
            return;
        }
        previous = &job;
    }
}

/// Beside the routes' files, rank 0 leaves the model's listing for judge.py, and the program's
/// text.
void run_batch(std::span<const unsigned> batch, const std::vector<Route>& routes, bool uses_plugins,
               const fs::path& directory) {
    for (const unsigned seed : batch) {
        BOOST_TEST_INFO_SCOPE("seed " << seed);
        const Program program = random_program(seed, uses_plugins);
        const fs::path own = directory / std::to_string(seed);
        std::optional<SmallCache> cache;
        if (seed % 3 == 0) {
            cache.emplace();
        }
        for (const Route& route : routes) {
            run_program(program, route, own);
        }
        if (rank() == 0) {
            std::ofstream(own / "program.txt") << program.text();
            for (const auto& [id, iteration] : program.jobs.back().outcome) {
                std::ofstream(own / (std::to_string(id) + ".expected")) << iteration.listing();
            }
        }
    }
}

/// Runs programs until a batch has failed, whose files it keeps.
void run_programs(std::size_t count, const std::vector<Route>& routes, bool uses_plugins = false) {
    constexpr std::size_t batch_size = 200;
    const std::vector<unsigned> all = seeds(count);
    int status = 0;
    for (std::size_t first = 0; first < all.size() && status == 0; first += batch_size) {
        const fs::path directory = scratch();
        run_batch(std::span(all).subspan(first, std::min(batch_size, all.size() - first)), routes,
                  uses_plugins, directory);
        if (rank() == 0) {
            status = uses_plugins ? run({conda_python(), PROGRAMS_JUDGE, directory, "plugins"})
                                  : run({python(), PROGRAMS_JUDGE, directory, "stock"});
        }
        MPI_Bcast(&status, 1, MPI_INT, 0, MPI_COMM_WORLD);
    }
    BOOST_CHECK_EQUAL(status, 0);
    BOOST_CHECK(rank() != 0 || all.size() < 3 || SmallCache::uses() > 0);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(programs)

BOOST_AUTO_TEST_CASE(every_builder_writes_the_models_series) {
    run_programs(100, {direct, direct_changes, {"mpio", Engine::mpio}, {"alternating", {}}});
}

BOOST_AUTO_TEST_CASE(subfiles_give_the_models_series) {
    run_programs(50, {direct, {.name = "subfiles", .engine = Engine::direct, .subfiles = 2}});
}

/// For `tests/whole/cluster`, which traces the writes.
BOOST_AUTO_TEST_CASE(direct_alone_writes_the_models_series) {
    run_programs(20, {direct, direct_changes});
}

/// For `tests/whole/guest`, where all is slow.
BOOST_AUTO_TEST_CASE(two_programs_give_the_models_series) {
    run_programs(2, {direct, {"alternating", {}}});
}

BOOST_AUTO_TEST_CASE(zstd_and_lz4_give_the_models_series, *needs_conda_python()) {
    run_programs(25, {direct, direct_changes}, true);
}

BOOST_AUTO_TEST_CASE(mpio_writes_and_changes_filtered_datasets,
                     *only_if([] { return has_filters(Engine::mpio); })) {
    run_programs(50, {direct, {"mpio", Engine::mpio, true}, {"alternating", {}, true}});
}

BOOST_AUTO_TEST_SUITE_END()
