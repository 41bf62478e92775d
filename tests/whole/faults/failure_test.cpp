/// \file
/// The file system refuses: each of its calls in turn, and in the ways that users meet.

#include "support/support.hpp"
#include "whole/faults/unprivileged.hpp"
#include "whole/faults/workload.hpp"
#include "write/faults/shim.hpp"

#include <hdf5.h>
#include <sys/resource.h>

#include <iostream>
#include <map>

using namespace cistern;
using faults::Call;
using faults::Workload;
namespace fs = std::filesystem;

namespace {

const std::map<Call, std::string> calls{{Call::make_directory, "mkdir"},
                                        {Call::open, "open"},
                                        {Call::read, "read"},
                                        {Call::copy, "copy"},
                                        {Call::allocate, "allocate"},
                                        {Call::resize, "resize"},
                                        {Call::write, "write"},
                                        {Call::short_write, "short write"},
                                        {Call::map, "mmap"},
                                        {Call::populate, "madvise"},
                                        {Call::sync, "sync"},
                                        {Call::close, "close"},
                                        {Call::rename, "rename"},
                                        {Call::unlink, "unlink"}};

/// Whether the call's failure may be made up for, or can do no harm.
bool may_pass(Call call) {
    return call == Call::short_write || call == Call::copy || call == Call::map ||
           call == Call::populate || call == Call::allocate || call == Call::close;
}

bool on_any_rank(bool holds) {
    MPI_Allreduce(MPI_IN_PLACE, &holds, 1, MPI_CXX_BOOL, MPI_LOR, MPI_COMM_WORLD);
    return holds;
}

std::ptrdiff_t count_entries(const fs::path& directory) {
    return std::distance(fs::directory_iterator(directory), fs::directory_iterator());
}

bool is_mpio() {
    const char* const engine = std::getenv("CISTERN_TEST_ENGINE");
    return engine != nullptr && std::string_view(engine) == "mpio";
}

/// HDF5's collective calls, in which one rank's failure can leave the others waiting.
const std::vector<std::string> shelters =
    is_mpio() ? std::vector<std::string>{"H5Fcreate", "H5Fopen", "H5Fclose"}
              : std::vector<std::string>{};

struct Way {
    Compression compression = Compression::none();
    bool in_background = false;
};

/// The mpio engine has no background, and compresses only with a newer HDF5.
std::vector<Way> ways() {
    std::vector<Way> all{{}};
    if (!is_mpio() || H5_VERSION_GE(1, 14, 0)) {
        all.push_back({Compression::gzip(), false});
    }
    if (!is_mpio()) {
        all.insert(all.end(), {{Compression::none(), true}, {Compression::gzip(), true}});
    }
    return all;
}

/// A series in a new directory.
struct Trial {
    Trial(const Way& way, Access access, const std::string& name = "out/sim")
        : workload{.in_background = way.in_background},
          series(MPI_COMM_WORLD, directory / name, access,
                 {.compression = way.compression, .keep_last = 2}) {}

    void write(std::uint64_t id, std::int64_t stamp) { workload.write(series, id, stamp); }

    /// 0 if the iteration is absent, and -1 if it is torn.
    std::int64_t stamp(std::uint64_t id) {
        return std::ranges::count(series.iterations(), id) == 0
                   ? 0
                   : Workload::stamp_of(series.read(id));
    }

    /// Iteration 1 has survived, nothing is left over, and the collector works.
    void check_recovers() {
        BOOST_CHECK_EQUAL(stamp(1), 10);
        BOOST_CHECK_EQUAL(stamp(2), 0);
        BOOST_CHECK_EQUAL(count_entries(directory / "out"), 1);
        write(2, 20);
        BOOST_CHECK_EQUAL(stamp(2), 20);
    }

    fs::path directory = fs::canonical(test::scratch());
    Workload workload;
    ParallelDataCollector series;
};

/// Writes iteration `id` after some `earlier` ones, whose stamp is ten times their number.
struct Scene {
    Access access;
    std::string name;
    std::uint64_t earlier;
    std::uint64_t id;
    int rows = 4;
};

/// Returns whether the victim got as far as the call that was to fail.
bool try_point(const Scene& scene, const Way& way, int victim, Call call, int spared) {
    Trial trial(way, scene.access, scene.name);
    for (std::uint64_t id = 1; id <= scene.earlier; ++id) {
        trial.write(id, static_cast<std::int64_t>(10 * id));
    }
    const std::int64_t old_stamp = trial.stamp(scene.id);
    const std::ptrdiff_t descriptors = count_entries("/proc/self/fd");

    std::string error;
    trial.workload.rows = scene.rows;
    if (test::rank() == victim) {
        faults::fail_call(trial.directory, call, spared, shelters);
    }
    try {
        trial.write(scene.id, 77);
    } catch (const IoError& refusal) {
        error = refusal.what();
    }
    const bool struck = on_any_rank(faults::heal());

    test::check_same_on_all_ranks(error);
    const std::int64_t stamp = trial.stamp(scene.id);
    if (error.empty()) {
        // If `keep_last` cannot read an iteration that stays, it warns and spares an older one.
        // One that goes is read only for its list of subfiles, and goes all the same.
        const bool is_spared = (call == Call::open || call == Call::read) && scene.id == 3;
        // A lock file, or a journal that no longer counts, may stay until the next commit.
        const bool is_put_off =
            call == Call::unlink || (call == Call::resize && scene.name.ends_with(".h5"));
        BOOST_CHECK_MESSAGE(!struck || may_pass(call) || is_spared || is_put_off,
                            "the failure went unnoticed");
        BOOST_CHECK_EQUAL(stamp, 77);
        BOOST_CHECK(is_spared || trial.series.iterations().size() <= 2);
    } else {
        BOOST_CHECK_MESSAGE(struck, error);
        if (call != Call::short_write || !is_mpio()) {  // Open MPI gives up after a short write.
            test::check_mentions(error, {"Input/output error"});
        }
        BOOST_CHECK_MESSAGE(stamp == old_stamp || stamp == 77, "a torn iteration: " << stamp);
    }
    if (scene.earlier > 0 && scene.earlier != scene.id) {
        BOOST_CHECK_EQUAL(trial.stamp(scene.earlier), 10 * scene.earlier);
    }
    trial.workload.rows = 1;
    trial.write(9, 90);
    BOOST_CHECK_EQUAL(trial.stamp(9), 90);
    BOOST_CHECK_EQUAL(count_entries("/proc/self/fd"), descriptors);
    BOOST_CHECK(Series::open(trial.directory / scene.name).leftovers().empty());
    return struck;
}

void try_every_point(const Scene& scene, const Way& way) {
    int points = 0;
    for (const auto& [call, name] : calls) {
        if (call == Call::read && is_mpio()) {
            continue;  // HDF5 may read metadata within any collective call.
        }
        for (int victim = 0; victim < test::size(); ++victim) {
            for (int spared = 0;; ++spared, ++points) {
                BOOST_TEST_INFO_SCOPE(name << " number " << spared + 1 << " of rank " << victim);
                if (!try_point(scene, way, victim, call, spared)) {
                    break;
                }
            }
        }
    }
    BOOST_CHECK_GE(points, 10);
    if (test::rank() == 0) {
        std::cout << points << " failure points\n";
    }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(points)

BOOST_AUTO_TEST_CASE(a_first_iteration_large_enough_to_be_allocated_and_mapped) {
    try_every_point({Access::create, "out/sim", 0, 1, 96}, {});
}

BOOST_AUTO_TEST_CASE(a_checkpoint_that_retires_another) {
    for (const Way& way : ways()) {
        try_every_point({Access::create, "out/sim", 2, 3}, way);
    }
}

BOOST_AUTO_TEST_CASE(an_original_is_spared_while_its_user_cannot_be_read) {
    bool struck = true;
    for (int spared = 0; struck; ++spared) {
        const fs::path directory = fs::canonical(test::scratch());
        const auto open = [&](const Options& options) {
            return ParallelDataCollector(MPI_COMM_WORLD, directory / "sim", Access::create,
                                         options);
        };
        auto first = open({});
        Workload().write(first, 1, 10);
        Writer user = first.begin(2);
        user.reuse("field", 1);
        user.commit();

        auto second = open({.keep_last = 2});
        Writer step = second.begin(3);
        if (test::rank() == 0) {
            faults::fail_call(directory, Call::open, spared, shelters);
        }
        try {
            step.commit();
        } catch (const IoError& refusal) {
            test::check_mentions(refusal.what(), {"Input/output error"});
        }
        struck = on_any_rank(faults::heal());
        BOOST_CHECK_EQUAL(second.read(2).read<std::int64_t>("field").front(), 10);
    }
}

BOOST_AUTO_TEST_CASE(a_change_to_an_iteration) {
    for (const Way& way : ways()) {
        try_every_point({Access::append, "out/sim", 1, 1}, way);
    }
}

BOOST_AUTO_TEST_CASE(a_further_iteration_in_the_one_file) {
    for (const Way& way : ways()) {
        try_every_point({Access::append, "out/sim.h5", 1, 2}, way);
    }
}

BOOST_AUTO_TEST_CASE(a_change_and_a_retirement_in_the_one_file) {
    try_every_point({Access::read_write, "out/sim.h5", 2, 2}, {});
    try_every_point({Access::append, "out/sim.h5", 2, 3}, {});
}

BOOST_AUTO_TEST_CASE(a_read_that_fails_in_the_one_file_is_not_taken_for_damage) {
    const fs::path directory = fs::canonical(test::scratch());
    ParallelDataCollector out(MPI_COMM_WORLD, directory / "sim.h5", Access::append);
    for (std::uint64_t id = 1; id <= 8; ++id) {  // The header of /data comes to have several parts.
        Workload().write(out, id, 10);
        bool struck = true;
        for (int spared = 0; struck; ++spared) {
            if (test::rank() == 0) {
                faults::fail_call(directory, Call::read, spared, {});
            }
            try {
                out.begin(id + 1).abandon();
                out.wait();
            } catch (const IoError& refusal) {
                test::check_mentions(refusal.what(), {"Input/output error"});
            }
            struck = on_any_rank(faults::heal());
        }
    }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(refusals)

BOOST_AUTO_TEST_CASE(a_full_disk) {
    for (const Way& way : ways()) {
        for (const char* name : {"out/sim", "out/sim.h5"}) {
            Trial trial(way, Access::append, name);
            trial.write(1, 10);
            trial.workload.rows = 512;
            faults::fill_disk(trial.directory, 20'000);
            test::check_fails_together<IoError>([&] { trial.write(2, 20); }, {"No space left"});
            faults::heal();
            trial.check_recovers();
        }
    }
}

BOOST_AUTO_TEST_CASE(a_file_size_limit) {
    for (const Way& way : ways()) {
        for (int victim = 0; victim < test::size(); ++victim) {
            Trial trial(way, Access::create);
            trial.write(1, 10);
            trial.workload.rows = 512;
            rlimit usual{};
            getrlimit(RLIMIT_FSIZE, &usual);
            const rlimit low{test::rank() == victim ? 20'000 : usual.rlim_cur, usual.rlim_max};
            setrlimit(RLIMIT_FSIZE, &low);
            test::check_fails_together<IoError>([&] { trial.write(2, 20); }, {"file size limit"});
            setrlimit(RLIMIT_FSIZE, &usual);
            trial.check_recovers();
        }
    }
}

BOOST_AUTO_TEST_CASE(a_read_only_directory) {
    Trial trial({}, Access::create);
    trial.write(1, 10);
    const fs::path out = trial.directory / "out";
    test::barrier();
    fs::permissions(out, fs::perms::owner_read | fs::perms::owner_exec);
    {
        const faults::Unprivileged scope;
        test::check_fails_together<IoError>([&] { trial.write(2, 20); }, {"Permission denied"});
        test::check_fails_together<IoError>([&] { trial.series.remove(1); }, {"Permission denied"});
        BOOST_CHECK_EQUAL(trial.stamp(1), 10);
    }
    fs::permissions(out, fs::perms::owner_all);
    trial.check_recovers();
}

BOOST_AUTO_TEST_CASE(two_jobs_never_mix_their_iterations) {
    const fs::path name = test::scratch() / "sim";
    ParallelDataCollector job(MPI_COMM_SELF, name, Access::create, {.keep_last = 2});
    for (std::uint64_t id = 0; id < 20; ++id) {
        test::barrier();
        Workload{.comm = MPI_COMM_SELF, .rows = 32}.write(job, id, 1000 * test::rank());
        BOOST_CHECK_EQUAL(Workload::stamp_of(job.read(id)) % 1000, 0);
        BOOST_CHECK(Series::open(name).leftovers().empty());
    }
    test::barrier();
    BOOST_CHECK_EQUAL(count_entries(name.parent_path()), 2);
}

BOOST_AUTO_TEST_CASE(a_second_job_may_not_write_the_one_file) {
    ParallelDataCollector job(MPI_COMM_SELF, test::scratch() / "sim.h5", Access::append);
    const Workload workload{.comm = MPI_COMM_SELF};
    std::optional<Writer> step;
    if (test::rank() == 0) {
        workload.write(job, 1, 10);
        step = job.begin(2);
    }
    test::barrier();
    if (!step) {
        test::check_throws<IoError>([&] { workload.write(job, 3, 30); }, {"another job"});
    }
    test::barrier();
    if (step) {
        step->commit();
    }
    test::barrier();
    BOOST_CHECK(job.iterations() == std::vector<std::uint64_t>({1, 2}));
    BOOST_CHECK_EQUAL(Workload::stamp_of(job.read(1)), 10);
}

BOOST_AUTO_TEST_SUITE_END()
