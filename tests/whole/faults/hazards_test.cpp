/// \file
/// The peculiarities of clusters' file systems, as far as the shim can imitate them.

#include "whole/faults/one_file.hpp"
#include "whole/faults/workload.hpp"
#include "write/engine/mpio/access.hpp"
#include "write/faults/shim.hpp"

#include <fstream>
#include <set>

using namespace cistern;
using namespace faults;
using namespace std::chrono_literals;
namespace fs = std::filesystem;

namespace {

struct Directory {
    Directory() = default;
    Directory(const Directory&) = delete;
    Directory& operator=(const Directory&) = delete;
    ~Directory() { heal(); }

    [[nodiscard]] std::vector<fs::path> files() const {
        return {fs::directory_iterator(root), fs::directory_iterator()};
    }

    fs::path root = fs::canonical(test::scratch());
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(hazards, Directory)

/// There Open MPI locks the whole file around each write, which no lock of ours may hold up.
BOOST_AUTO_TEST_CASE(locks_on_nfs_whether_or_not_rank_0_is_its_server) {
    for (const int first_client : {1, 0}) {
        if (test::rank() >= first_client) {
            imitate(root, FileSystem::nfs);
        }
        for (const char* name : {"sim", "sim.h5"}) {
            ParallelDataCollector out(MPI_COMM_WORLD, root / name, Access::append);
            Workload().write(out, 1, 10);
            Workload().write(out, 2, 20);
            Writer open = out.begin(3);
            BOOST_CHECK(Series::open(root / name).leftovers().empty());
            if (fs::path(name).has_extension()) {
                test::check_throws<IoError>([&] { Series::open(root / name).remove(1); },
                                            {"another job"});
            }
            open.commit();
            BOOST_CHECK_EQUAL(Workload::stamp_of(out.read(2)), 20);
        }
        BOOST_CHECK_EQUAL(files().size(), 4U);  // No lock file stays.
        test::barrier();
    }
}

BOOST_AUTO_TEST_CASE(cephfs_reports_a_full_disk_only_to_a_sync) {
    ParallelDataCollector out(MPI_COMM_WORLD, root / "sim", Access::create);
    const std::vector<std::string> no_shelters;
    for (int victim = 0; victim < test::size(); ++victim) {
        imitate(root, FileSystem::cephfs);
        if (test::rank() == victim) {
            fail_call(root, Call::sync, 0, no_shelters);
        }
        test::check_fails_together<IoError>([&] { Workload{.rows = 512}.write(out, 1, 10); },
                                            {"sync"});
        heal();
        BOOST_CHECK(out.iterations().empty());
    }
}

BOOST_AUTO_TEST_CASE(a_reader_notices_a_change_where_times_are_whole_seconds) {
    imitate(root, FileSystem::lustre);
    ParallelDataCollector out(MPI_COMM_WORLD, root / "sim.h5", Access::read_write);
    std::vector<Reader> readers;
    for (std::int64_t stamp = 1; stamp < 8; ++stamp) {
        Workload().write(out, 1, stamp);
        for (const Reader& earlier : readers) {
            test::check_throws<IoError>([&] { (void)Workload::stamp_of(earlier); }, {"changed"});
        }
        readers.push_back(out.read(1));
    }
}

BOOST_AUTO_TEST_CASE(a_reader_notices_a_change_by_one_who_may_not_choose_the_time) {
    imitate(root, FileSystem::lustre);
    disown();
    ParallelDataCollector out(MPI_COMM_WORLD, root / "sim.h5", Access::read_write);
    Workload().write(out, 1, 1);
    Workload().write(out, 1, 2);
    const Reader earlier = out.read(1);
    Workload().write(out, 1, 3);
    test::check_throws<ChangedError>([&] { (void)Workload::stamp_of(earlier); }, {"changed"});
}

BOOST_AUTO_TEST_CASE(by_default_a_commit_syncs_if_anything_could_be_lost) {
    const auto syncs = [&](const char* name, Access access, std::uint64_t id,
                           const Options& options = {}, FileSystem system = FileSystem::tmpfs) {
        ParallelDataCollector out(MPI_COMM_WORLD, root / name, access, options);
        int count = 0;
        imitate(root, system);
        observe(root, [&](Call call) { count += call == Call::sync ? 1 : 0; });
        Workload{.rows = 1}.write(out, id, 10);  // Open MPI gives up on a write that is cut short.
        heal();
        MPI_Bcast(&count, 1, MPI_INT, 0, MPI_COMM_WORLD);
        return count > 0;
    };
    BOOST_CHECK(!syncs("sim", Access::create, 1));
    BOOST_CHECK(!syncs("sim", Access::append, 2));
    BOOST_CHECK(syncs("sim", Access::create, 2));
    BOOST_CHECK(syncs("sim", Access::append, 2));
    BOOST_CHECK(!syncs("sim", Access::create, 2, {.durable = false}));
    BOOST_CHECK(syncs("sim", Access::create, 3, {.durable = true}));
    BOOST_CHECK(syncs("sim", Access::create, 4, {}, FileSystem::lustre));
    BOOST_CHECK(syncs("sim", Access::create, 5, {}, FileSystem::beegfs));
    BOOST_CHECK(syncs("all.h5", Access::create, 1));
    BOOST_CHECK(syncs("all.h5", Access::create, 2));
    BOOST_CHECK(!syncs("all.h5", Access::create, 3, {.durable = false}));
}

/// A power cut may keep any version of a file's first page, with any version of the others.
BOOST_AUTO_TEST_CASE(a_new_file_never_has_a_superblock_from_before_its_seal) {
    ParallelDataCollector out(MPI_COMM_WORLD, root / "sim", Access::create,
                              {.engine = Engine::direct});
    std::set<std::string> marks;
    observe(root, [&](Call) {
        for (const fs::path& path : files()) {
            std::array<char, 56> head{};
            if (std::ifstream(path).read(head.data(), head.size()) && head[1] == 'H') {
                marks.emplace(&head[48], 8);
            }
        }
    });
    Workload().write(out, 1, 10);
    heal();
    BOOST_CHECK(test::rank() != 0 || marks.contains("CSTNSEAL"));
    BOOST_CHECK(!marks.contains("CSTNHEAD"));
}

BOOST_AUTO_TEST_CASE(what_stays_is_synced_before_an_iteration_is_removed) {
    ParallelDataCollector out(MPI_COMM_WORLD, root / "sim", Access::create);
    Workload().write(out, 1, 10);
    Workload().write(out, 2, 20);
    bool is_synced_in_time = test::rank() != 0;
    observe(root / "sim_2.h5", [&](Call call) {
        is_synced_in_time = call == Call::sync && fs::exists(root / "sim_1.h5");
    });
    out.remove(1);
    BOOST_CHECK(is_synced_in_time);
}

BOOST_AUTO_TEST_CASE(a_free_lock_proves_nothing_on_beegfs) {
    // To another node, the file of a running job looks just like these.
    const std::vector names{root / ".sim_1.h5.0123456789abcdef.new",
                            root / ".sim_2.h5.0123456789abcdef.tmp"};
    for (const fs::path& name : names) {
        std::ofstream(name) << "unfinished";
    }
    test::barrier();
    imitate(root, FileSystem::beegfs);
    BOOST_CHECK(Series::open(root / "sim").leftovers().empty());
    test::barrier();
    for (const fs::path& name : names) {
        fs::last_write_time(name, fs::file_time_type::clock::now() - 25h);
    }
    BOOST_CHECK(Series::open(root / "sim").leftovers() == names);
}

BOOST_AUTO_TEST_CASE(romio_is_told_not_to_rewrite_gaps_unless_the_program_wants_that) {
    MPI_Info given = MPI_INFO_NULL;
    MPI_Info_create(&given);
    MPI_Info_set(given, "romio_cb_write", "enable");
    for (MPI_Info hints : {MPI_INFO_NULL, given}) {
        MPI_Info used = MPI_INFO_NULL;
        H5Pget_fapl_mpio(engine::mpio::make_access(MPI_COMM_WORLD, hints), nullptr, &used);
        const auto value_of = [&](const char* key) {
            std::array<char, 16> value{};
            int is_set = 0;
            MPI_Info_get(used, key, 15, value.data(), &is_set);
            return std::string(value.data());
        };
        BOOST_CHECK_EQUAL(value_of("romio_ds_write"), "disable");
        BOOST_CHECK_EQUAL(value_of("romio_cb_write"), hints == given ? "enable" : "disable");
        MPI_Info_free(&used);
    }
    MPI_Info_free(&given);
}

BOOST_AUTO_TEST_CASE(a_failed_write_within_a_collective_transfer_is_noticed) {
    ParallelDataCollector out(MPI_COMM_WORLD, root / "sim", Access::create, {.collective = true});
    const std::vector<std::string> shelters{"H5Fcreate", "H5Fopen", "H5Fclose"};
    if (test::rank() == 0) {
        fail_call(root, Call::write, 0, shelters);
    }
    test::check_fails_together<IoError>([&] { Workload{.rows = 512}.write(out, 1, 10); });
    heal();
    BOOST_CHECK(out.iterations().empty());
}

BOOST_AUTO_TEST_CASE(a_colon_in_the_path) {
    ParallelDataCollector out(MPI_COMM_WORLD, root / "12:30/a:b", Access::append);
    Workload().write(out, 1, 10);
    Workload().write(out, 1, 11);
    BOOST_CHECK_EQUAL(Workload::stamp_of(out.read(1)), 11);
}

BOOST_AUTO_TEST_SUITE_END()
