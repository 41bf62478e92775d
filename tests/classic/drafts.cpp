/// \file
/// Others see a parallel collector's work when it is committed, and programs do not notice.

#include "classic/parallel_support.hpp"

#include <cistern/cistern.hpp>

#include <sys/stat.h>

#include <random>

namespace test::classic {
namespace {

namespace fs = std::filesystem;

struct Drafts : Parallel {
    /// Collective.
    static bool exists(const fs::path& path) {
        const bool found = fs::exists(path);
        barrier();
        return found;
    }

    static ino_t inode_of(const fs::path& path) {
        struct stat status {};
        BOOST_TEST(stat(path.c_str(), &status) == 0);
        barrier();
        return status.st_ino;
    }

    [[nodiscard]] std::ptrdiff_t files() const {
        const auto count = std::distance(fs::directory_iterator(directory), {});
        barrier();
        return count;
    }

    static void on_root(const std::function<void()>& work) {
        barrier();
        if (rank() == 0) {
            work();
        }
        barrier();
    }

    /// As another collector finds them.
    [[nodiscard]] Names stored_entries(int id) const {
        ParallelDataCollector other(MPI_COMM_WORLD, MPI_INFO_NULL, topology, 1);
        open(other, base, read_only);
        return entries(other, id);
    }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(drafts, Drafts)

BOOST_AUTO_TEST_CASE(the_writer_lists_and_reads_a_file_that_has_no_name_yet) {
    reopen(update);
    write_ints(dc, 5, "a", {7});
    BOOST_TEST(!exists(file(5)));
    BOOST_TEST(iterations(dc) == Ints{5});
    BOOST_TEST(dc.getMaxID() == 5);
    BOOST_TEST(entries(dc, 5) == Names{"a:Int32"});
    BOOST_TEST(read_all(dc, 5, "a") == Ints(ranks(), 7));
    BOOST_TEST(cistern::Series::open(base).leftovers().empty());
    dc.close();
    BOOST_TEST(cistern::Series::open(base).read(5).read<int>("a") == Ints(ranks(), 7));
    BOOST_TEST(files() == 1);
}

BOOST_AUTO_TEST_CASE(an_old_file_stays_until_its_replacement_is_whole) {
    reopen(create);
    write_ints(dc, 0, "old", {1});
    reopen(create);
    write_ints(dc, 0, "new", {2});
    BOOST_TEST(stored_entries(0) == Names{"old:Int32"});
    dc.close();
    BOOST_TEST(stored_entries(0) == Names{"new:Int32"});
}

BOOST_AUTO_TEST_CASE(a_destructor_and_finalize_publish_too) {
    const fs::path one_file = directory / "all.h5";
    {
        ParallelDataCollector other(MPI_COMM_WORLD, MPI_INFO_NULL, topology, 0);
        open(other, one_file, create);
        write_ints(other, 1, "a", {1});
        write_ints(other, 2, "a", {1});
        BOOST_TEST(iterations(other) == (Ints{1, 2}));
        BOOST_TEST(!exists(one_file));
    }
    BOOST_TEST(cistern::Series::open(one_file).iterations().size() == 2U);
    reopen(create);
    write_ints(dc, 0, "a", {1});
    dc.finalize();
    BOOST_TEST(exists(file(0)));
}

BOOST_AUTO_TEST_CASE(the_handle_limit_commits_and_a_return_changes_the_file_in_place) {
    reopen(create);
    write_ints(dc, 0, "a", {1});
    write_ints(dc, 1, "a", {1});
    const ino_t before = inode_of(file(0));
    const fs::file_time_type written = fs::last_write_time(file(0));
    BOOST_TEST(entries(dc, 0) == Names{"a:Int32"});
    write_ints(dc, 1, "b", {1});
    BOOST_TEST((fs::last_write_time(file(0)) == written), "a query has changed the file");

    write_ints(dc, 0, "b", {1});
    BOOST_TEST(stored_entries(0).size() == 1U);
    BOOST_TEST(stored_entries(1).size() == 2U);
    BOOST_TEST(entries(dc, 0).size() == 2U);
    dc.close();
    BOOST_TEST(stored_entries(0).size() == 2U);
    BOOST_TEST(inode_of(file(0)) == before);
    BOOST_TEST(files() == 2);
}

BOOST_AUTO_TEST_CASE(a_reader_follows_a_commit) {
    reopen(create);
    write_ints(dc, 0, "a", {1});
    reopen(update);
    ParallelDataCollector reader(MPI_COMM_WORLD, MPI_INFO_NULL, topology, 1);
    open(reader, base, read_only);
    dc.remove(0, "a");
    write_ints(dc, 0, "b", {2});
    BOOST_TEST(read_all(reader, 0, "a") == Ints(ranks(), 1));
    dc.close();
    BOOST_TEST(entries(reader, 0) == Names{"b:Int32"});
    BOOST_TEST(read_all(reader, 0, "b") == Ints(ranks(), 2));
}

BOOST_AUTO_TEST_CASE(random_changes_read_back_before_and_after_their_commit) {
    std::mt19937 random(5);  // NOLINT(cert-msc*)
    std::map<std::pair<int, std::string>, Ints> expected;
    reopen(update);
    for (int step = 1; step <= 150; ++step) {
        const int id = random() % 8 == 0 ? 1 : 0;
        const std::string name(1, static_cast<char>('a' + random() % 4));
        const hsize_t count = 1 + random() % 9000;
        const auto known = expected.find({id, name});
        const auto choice = random() % 6;
        if (choice == 0) {
            reopen(update);
        } else if (choice == 1) {
            dc.reserve(id, line(count * ranks()), 1, type, name.c_str());
            expected[{id, name}] = Ints(count * ranks());
        } else if (choice == 2 || known == expected.end()) {
            write_ints(dc, id, name.c_str(),
                       count_from(step + rank() * static_cast<int>(count), count));
            expected[{id, name}] = count_from(step, count * ranks());
        } else if (choice == 3) {
            dc.remove(id, name.c_str());
            expected.erase(known);
        } else {
            BOOST_TEST((read_all(dc, id, name.c_str()) == known->second), "step " << step);
            const hsize_t at = count % known->second.size();
            known->second[at] = step;
            if (is_last) {
                dc.append(id, line(1), 1, {at, 0, 0}, name.c_str(), &step);
            }
        }
    }
    reopen(read_only);
    for (const auto& [key, values] : expected) {
        BOOST_TEST((read_all(dc, key.first, key.second.c_str()) == values));
    }
}

BOOST_AUTO_TEST_CASE(what_a_later_iteration_reuses_cannot_be_changed) {
    for (const fs::path& name : {base, directory / "all.h5"}) {
        cistern::ParallelDataCollector modern(MPI_COMM_WORLD, name, cistern::Access::create);
        auto first = modern.begin(0);
        first.write("mesh/x", Ints{1});
        first.write("other", Ints{1});
        first.commit();
        auto second = modern.begin(1);
        second.reuse("mesh", 0);
        second.commit();
        modern.close();

        if (name == base) {
            reopen(create);
            CHECK_REFUSED(write_ints(dc, 0, "a", {2}), "iteration 1 reuses");
        }
        open(dc, name, update);
        CHECK_REFUSED(dc.remove(0), "iteration 1 reuses");
        CHECK_REFUSED(dc.remove(0, "mesh"), "iteration 1 reuses");
        CHECK_REFUSED(write_ints(dc, 0, "mesh/x", {2}), "iteration 1 reuses");
        CHECK_REFUSED(dc.writeAttribute(0, type, "mesh/x", "n", numbers.data()), "reuses");
        CHECK_REFUSED(write_ints(dc, 1, "mesh/x", {2}), "it is a link");
        write_ints(dc, 0, "other", {2});
        BOOST_TEST(read_all(dc, 1, "mesh/x") == Ints(ranks(), 1));
        dc.remove(1);
        dc.remove(0);
        dc.close();
    }
}

BOOST_AUTO_TEST_CASE(a_reuse_that_comes_meanwhile_fails_the_commit) {
    reopen(create);
    write_ints(dc, 0, "a", {1});
    reopen(create);
    write_ints(dc, 0, "a", {2});
    cistern::ParallelDataCollector modern(MPI_COMM_WORLD, base, cistern::Access::create);
    auto later = modern.begin(1);
    later.reuse("a", 0);
    later.commit();
    CHECK_REFUSED(dc.close(), "iteration 1 reuses");
    BOOST_TEST(cistern::Series::open(base).read(1).read<int>("a") == Ints(ranks(), 1));
}

BOOST_AUTO_TEST_CASE(append_follows_a_query_that_has_reopened_the_file) {
    reopen(update);
    dc.reserve(0, line(ranks()), 1, type, "a");
    write_ints(dc, 1, "a", {1});
    BOOST_TEST(size_of(dc, 0, "a") == line(ranks()));
    dc.append(0, line(1), 1, {me(), 0, 0}, "a", &numbers[me()]);
    reopen(read_only);
    BOOST_TEST(read_all(dc, 0, "a") == count_from(0, ranks()));
}

BOOST_AUTO_TEST_CASE(a_file_from_before_open_is_changed_in_place) {
    reopen(create);
    write_ints(dc, 0, "a", {1});
    reopen(update);
    const ino_t before = inode_of(file(0));
    write_ints(dc, 0, "b", {1});
    dc.close();
    BOOST_TEST(inode_of(file(0)) == before);
    BOOST_TEST(stored_entries(0).size() == 2U);
}

BOOST_AUTO_TEST_CASE(a_symbolic_link_stays_one) {
    on_root([&] {
        fs::create_directory(directory / "elsewhere");
        fs::create_symlink("elsewhere/file", file(0));
    });
    for (const char* name : {"a", "b"}) {
        reopen(create);
        write_ints(dc, 0, name, {1});
        dc.close();
        BOOST_TEST(fs::is_symlink(file(0)));
        BOOST_TEST(stored_entries(0) == Names{std::string(name) + ":Int32"});
    }
}

BOOST_AUTO_TEST_CASE(a_name_may_be_longer_than_open_mpi_takes) {
    base = fs::proximate(directory) / "x";
    base += std::string(240, 'x');
    reopen(create);
    write_ints(dc, 0, "a", {1});
    dc.close();
    BOOST_TEST(stored_entries(0) == Names{"a:Int32"});
}

BOOST_AUTO_TEST_CASE(a_file_that_cannot_take_its_name_fails_close_and_spares_the_others) {
    ParallelDataCollector other(MPI_COMM_WORLD, MPI_INFO_NULL, topology, 0);
    open(other, base, create);
    write_ints(other, 0, "a", {1});
    write_ints(other, 1, "a", {1});
    on_root([&] { fs::create_directory(file(0)); });
    check_fails_together<DCException>([&] { other.close(); }, {"run_7_0.h5"});
    BOOST_TEST(stored_entries(1) == Names{"a:Int32"});
    BOOST_TEST(files() == 2);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace test::classic
