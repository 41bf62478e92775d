/// \file
/// File names, listings, retention, and publishing.

#include "hdf5/file.hpp"
#include "hdf5/header.hpp"
#include "support/support.hpp"
#include "write/series/draft.hpp"
#include "write/series/removal.hpp"

#include <cistern/error.hpp>

#include <fstream>
#include <set>
#include <thread>

using namespace cistern;
using namespace cistern::series;
using namespace std::chrono_literals;
using Start = Draft::Start;
using test::check_throws;
namespace fs = std::filesystem;

namespace {

using Ids = std::vector<std::uint64_t>;
using Names = std::set<std::string>;

struct Directory {
    void touch(const Names& names) const {
        for (const std::string& name : names) {
            std::ofstream(root / name) << "old";
        }
    }

    /// Files that hold the iteration whose number is in their name.
    void add_iterations(const Names& names) const {
        for (const std::string& name : names) {
            add_to(root / name, std::stoull(name.substr(name.find('_') + 1)));
        }
    }

    static void add_to(const fs::path& path, std::uint64_t id) {
        const h5::File file(fs::exists(path)
                                ? H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT)
                                : H5Fcreate(path.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT));
        h5::write_header(file, id, 1, false);
        const h5::Group group(H5Gcreate2(file, h5::iteration_path(id).c_str(), H5P_DEFAULT,
                                         H5P_DEFAULT, H5P_DEFAULT));
    }

    [[nodiscard]] Names names() const {
        Names found;
        for (const auto& entry : fs::directory_iterator(root)) {
            found.insert(entry.path().filename());
        }
        return found;
    }

    fs::path root = test::scratch();
};

std::string text_of(const fs::path& path) {
    std::string text;
    std::ifstream(path) >> text;
    return text;
}

void put(const Draft& draft, std::string_view text) {
    draft.file().write(0, std::as_bytes(std::span(text)));
}

/// Leaves what a job leaves that is killed while it writes `target`.
fs::path orphan(const fs::path& target) {
    fs::path path = Draft(target, Start::empty).path();
    std::ofstream(path) << "unfinished";
    return path;
}

}  // namespace

BOOST_AUTO_TEST_CASE(a_name_is_a_base_a_pattern_or_one_file) {
    BOOST_CHECK_EQUAL(Pattern("out/sim").file(100, 0), "out/sim_100.h5");
    BOOST_CHECK_EQUAL(Pattern("sim").text(), "sim_%T.h5");
    BOOST_CHECK_EQUAL(Pattern("sim").directory(), ".");
    BOOST_CHECK_EQUAL(Pattern("50%_%06T.hdf5").file(42, 6), "50%_000042.hdf5");
    BOOST_CHECK_EQUAL(Pattern("a/sim%6T").text(), "sim%06T.h5");
    BOOST_CHECK(Pattern("/sim.h5").is_one_file() && !Pattern("%T.h5").is_one_file());
    BOOST_CHECK_EQUAL(Pattern("/sim.h5").file(3, 0), "/sim.h5");
    for (const char* name : {"", "out/", ".", "a/..", "%T_%T.h5", "%T/sim", "%0999999999999T"}) {
        check_throws<UsageError>([&] { Pattern{name}; }, {"series name"});
    }
}

BOOST_AUTO_TEST_CASE(only_the_series_own_files_match) {
    const Pattern plain("sim");
    BOOST_CHECK_EQUAL(plain.match("sim_0.h5").value().width, 0U);
    BOOST_CHECK_EQUAL(plain.match("sim_007.h5").value().width, 3U);
    BOOST_CHECK_EQUAL(plain.match("sim_18446744073709551615.h5").value().id, ~std::uint64_t{0});
    for (const char* name : {"sim_.h5", "sim_-1.h5", "sim_+1.h5", "sim_1_0_0.h5", "sim_1.h5~",
                             "sim2_1.h5", "sim_18446744073709551616.h5", "sim_.h"}) {
        BOOST_CHECK_MESSAGE(!plain.match(name), name);
    }
    const Pattern padded("sim_%03T.h5");
    BOOST_CHECK(padded.match("sim_007.h5") && padded.match("sim_1000.h5"));
    BOOST_CHECK(!padded.match("sim_7.h5") && !padded.match("sim_0007.h5"));
}

BOOST_FIXTURE_TEST_CASE(padding_is_inferred_from_the_files, Directory) {
    const Catalog catalog(root / "sim");
    BOOST_CHECK_EQUAL(catalog.file(42), root / "sim_42.h5");
    add_iterations({"sim_00000.h5", "sim_08000.h5", "sim_99000.h5", "sim_100000.h5"});
    fs::create_directory(root / "sim_5.h5");
    BOOST_CHECK_EQUAL(catalog.file(42), root / "sim_00042.h5");
    BOOST_CHECK(catalog.iterations() == Ids({0, 8000, 99000, 100000}));

    add_iterations({"sim_7.h5", "sim_007.h5", "sim_008.h5"});
    BOOST_CHECK(catalog.iterations() == Ids({0, 7, 8, 8000, 99000, 100000}));
    for (const std::uint64_t id : catalog.iterations()) {
        BOOST_CHECK(fs::exists(catalog.file(id)));
        remove_one(catalog, id);
    }
    BOOST_CHECK(names() == Names{"sim_5.h5"});
}

BOOST_FIXTURE_TEST_CASE(only_iterations_of_the_series_are_removed, Directory) {
    add_iterations({"sim_1.h5", "sim_2.h5", "sim_3.h5", "sim_10.h5", "sim_20.h5", "other_1.h5"});
    const Catalog catalog(root / "sim");
    BOOST_CHECK(series::remove(catalog, {.ids = {0, 1}}) == Ids{1});
    BOOST_CHECK(catalog.iterations() == Ids({2, 3, 10, 20}));
    remove_after(catalog, 3);
    BOOST_CHECK(names() == Names({"sim_2.h5", "sim_3.h5", "other_1.h5"}));
    check_throws<NotFoundError>([&] { remove_one(catalog, 1); }, {"iteration 1", "sim_%T.h5"});
    BOOST_CHECK(Catalog(root / "missing/sim").iterations().empty());
}

BOOST_FIXTURE_TEST_CASE(iterations_are_removed_from_one_file, Directory) {
    const Catalog catalog(root / "sim.h5");
    BOOST_CHECK(catalog.iterations().empty());
    for (const std::uint64_t id : Ids{1, 2, 3, 4, 5}) {
        add_to(catalog.file(0), id);
    }
    remove_one(catalog, 3);
    remove_after(catalog, 4);
    BOOST_CHECK(series::remove(catalog, {.ids = {1}}) == Ids{1});
    check_throws<NotFoundError>([&] { remove_one(catalog, 3); }, {"iteration 3"});
    BOOST_CHECK(catalog.iterations() == Ids({2, 4}));
    test::check_with_h5py(
        catalog.file(0),
        "assert list(f['data']) == ['2', '4'] and f['header'].attrs['max_id'] == 4");
}

BOOST_FIXTURE_TEST_CASE(waiting_ends_with_the_next_iteration_or_the_time, Directory) {
    const Catalog catalog(root / "sim");
    BOOST_CHECK(!catalog.wait_for_next({}, 5ms));
    touch({"sim_0.h5"});
    BOOST_CHECK(catalog.wait_for_next({}, 0s) == 0U);
    const std::jthread writer([&] {
        std::this_thread::sleep_for(20ms);
        touch({"sim_5.h5"});
    });
    BOOST_CHECK(catalog.wait_for_next(0, std::chrono::duration<double>::max()) == 5U);
}

BOOST_FIXTURE_TEST_CASE(a_draft_replaces_its_target_only_when_published, Directory) {
    const fs::path target = root / "sim_1.h5";
    touch({"sim_1.h5"});
    put(Draft(target, Start::empty), "abandoned");
    BOOST_CHECK(names() == Names{"sim_1.h5"});

    fs::permissions(target, fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_read);
    const fs::perms permissions = fs::status(target).permissions();
    Draft draft(target, Start::copy);
    put(draft, "a");
    BOOST_CHECK_EQUAL(names().size(), 2U);
    BOOST_CHECK_NE(draft.path().extension(), ".h5");
    BOOST_CHECK_EQUAL(text_of(target), "old");
    draft.publish();
    draft.discard();
    BOOST_CHECK(names() == Names{"sim_1.h5"});
    BOOST_CHECK_EQUAL(text_of(target), "ald");
    BOOST_CHECK(fs::status(target).permissions() == permissions);
}

BOOST_FIXTURE_TEST_CASE(a_draft_creates_directories_or_says_why_not, Directory) {
    Draft(root / "a/b/sim_1.h5", Start::empty).publish();
    BOOST_CHECK(fs::is_regular_file(root / "a/b/sim_1.h5"));
    check_throws<IoError>([&] { Draft(root / "a", Start::empty); }, {"is a directory"});
    check_throws<IoError>([&] { Draft(root / "a/b/sim_1.h5/c/d", Start::empty); },
                          {"sim_1.h5", "Not a directory"});
    check_throws<IoError>([&] { Draft(root / std::string(300, 'x'), Start::empty); }, {"too long"});
    check_throws<NotFoundError>([&] { Draft(root / "sim_2.h5", Start::copy); }, {"sim_2.h5"});
    BOOST_CHECK(names() == Names{"a"});
}

BOOST_FIXTURE_TEST_CASE(only_one_job_writes_a_file_in_place, Directory) {
    touch({"sim.h5"});
    Draft first(root / "sim.h5", Start::in_place);
    check_throws<IoError>([&] { Draft(root / "sim.h5", Start::in_place); }, {"another job"});
    first.publish();
    put(Draft(root / "sim.h5", Start::in_place), "new");
    BOOST_CHECK_EQUAL(text_of(root / "sim.h5"), "new");
}

BOOST_FIXTURE_TEST_CASE(leftovers_are_this_series_unlocked_drafts, Directory) {
    for (const std::string& base : {std::string("sim"), std::string(249, 's')}) {
        const Catalog catalog(root / base);
        const Draft running(catalog.file(1), Start::empty);
        const fs::path left = orphan(catalog.file(2));
        orphan(root / "other_2.h5");
        BOOST_CHECK(catalog.leftovers() == std::vector{left});
        BOOST_CHECK(catalog.iterations().empty());
    }
}
