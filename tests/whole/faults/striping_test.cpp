/// \file
/// What Cistern asks of Lustre, and reads from it, against an imitation of its layout attribute.

#include "base/sys/striping.hpp"
#include "whole/faults/lustre.hpp"
#include "whole/faults/workload.hpp"

#include <sys/stat.h>

using namespace cistern;
using namespace faults::lustre;
namespace fs = std::filesystem;

namespace {

constexpr std::uint32_t kibibyte = 1U << 10U;
constexpr std::uint32_t mebibyte = 1U << 20U;

struct Creation : faults::Lustre {
    void write(const Hints& given, Options options = {}) {
        MPI_Info info = MPI_INFO_NULL;
        MPI_Info_create(&info);
        options.info = info;
        for (const auto& [key, value] : given) {
            MPI_Info_set(info, key.c_str(), value.c_str());
        }
        creations.clear();
        ParallelDataCollector out(MPI_COMM_WORLD, directory / "sim", Access::create, options);
        MPI_Info_free(&info);
        faults::Workload().write(out, ++id, 10);
        BOOST_CHECK_EQUAL(faults::Workload::stamp_of(out.read(id)), 10);
    }

    /// Checks what MPI-IO is asked for, under the names of every MPI library.
    void check(const Hints& given, sys::Striping expected, const Options& options = {}) {
        write(given, options);
        Hints hints;
        if (expected.count != 0) {
            hints["striping_factor"] = hints["stripe_width"] = std::to_string(expected.count);
        }
        if (expected.unit_bytes != 0) {
            hints["striping_unit"] = hints["stripe_size"] = std::to_string(expected.unit_bytes);
        }
        const bool creates = test::rank() == 0 && !hints.empty();
        BOOST_CHECK(creations == std::vector<Hints>(creates ? 1 : 0, hints));
    }

    std::uint64_t stripe_bytes_with(std::string layout) {
        granted = std::move(layout);
        return sys::stripe_bytes_of(
            {directory / std::to_string(test::rank()), sys::File::Mode::update_or_create});
    }

    std::uint64_t id = 0;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(striping, Creation)

BOOST_AUTO_TEST_CASE(the_stripe_size_comes_from_the_files_layout) {
    BOOST_CHECK_EQUAL(stripe_bytes_with(plain(mebibyte, 8)), mebibyte);
    BOOST_CHECK_EQUAL(stripe_bytes_with(plain(mebibyte, 64, overstriped, "flash")), mebibyte);
    // Components that are not instantiated yet may leave their size and count open.
    BOOST_CHECK_EQUAL(stripe_bytes_with(composite({{plain(2 * mebibyte, 1), instantiated},
                                                   {plain(0, 0)},
                                                   {plain(3 * mebibyte, all_targets)}})),
                      6 * mebibyte);
}

BOOST_AUTO_TEST_CASE(the_step_of_a_self_extending_layout_is_no_stripe_size) {
    // Steps of 64 MiB, 16 GiB and 256 GiB, as one large site has them.
    BOOST_CHECK_EQUAL(
        stripe_bytes_with(composite({{plain(256 * kibibyte, 0, on_metadata_server), instantiated},
                                     {plain(mebibyte, 1, raid0, "performance")},
                                     {plain(64 * kibibyte, 1), extension},
                                     {plain(mebibyte, 1, raid0, "capacity")},
                                     {plain(16 * mebibyte, 1), extension},
                                     {plain(mebibyte, 8, raid0, "capacity")},
                                     {plain(256 * mebibyte, 8), extension}})),
        mebibyte);
}

BOOST_AUTO_TEST_CASE(the_first_stripe_holds_all_that_is_on_the_metadata_server) {
    const auto after = [&](std::uint32_t bytes) {
        return stripe_bytes_with(
            composite({{plain(bytes, 0, on_metadata_server)}, {plain(mebibyte, 4)}}));
    };
    BOOST_CHECK_EQUAL(after(960 * kibibyte), mebibyte);
    BOOST_CHECK_EQUAL(after(1088 * kibibyte), 2 * mebibyte);
}

BOOST_AUTO_TEST_CASE(every_mirror_counts_that_may_be_written) {
    const auto with = [&](std::uint32_t flags) {
        return stripe_bytes_with(
            composite({{plain(mebibyte, 4), instantiated}, {plain(32 * mebibyte, 1), flags}}));
    };
    BOOST_CHECK_EQUAL(with(instantiated), 32 * mebibyte);
    BOOST_CHECK_EQUAL(with(instantiated | stale), mebibyte);
}

BOOST_AUTO_TEST_CASE(a_layout_that_makes_no_sense_gives_a_usable_size) {
    BOOST_CHECK_EQUAL(stripe_bytes_with(composite({{plain(mebibyte, 1)}}).substr(0, 90)),
                      4 * mebibyte);
    BOOST_CHECK_EQUAL(stripe_bytes_with(std::string(32, 'x')), 4 * mebibyte);
    BOOST_CHECK_EQUAL(
        stripe_bytes_with(composite({{plain(67 * mebibyte, 1)}, {plain(71 * mebibyte, 1)}})),
        71 * mebibyte);
}

BOOST_AUTO_TEST_CASE(the_file_is_created_with_the_programs_hints) {
    check({{"striping_factor", "5"}, {"striping_unit", "1048576"}}, {5, mebibyte});
    check({{"striping_factor", "-1"}}, {2000});
    check({{"striping_factor", "many"}}, {});
    check({}, {});
}

BOOST_AUTO_TEST_CASE(a_striped_file_has_the_mode_of_any_other) {
    for (const mode_t mask : {002U, 027U, 077U}) {
        const mode_t before = umask(mask);
        check({{"striping_factor", "5"}}, {5});
        umask(before);
        const fs::path file = directory / ("sim_" + std::to_string(id) + ".h5");
        BOOST_CHECK_EQUAL(static_cast<mode_t>(fs::status(file).permissions()), 0666U & ~mask);
    }
}

BOOST_AUTO_TEST_CASE(each_node_gets_an_object_unless_the_directory_has_a_layout,
                     *test::needs_peers()) {
    split_into_nodes(1);
    const sys::Striping one_each{test::size(), 4 * mebibyte};
    check({}, one_each);
    check({}, one_each, {.stripe_bytes = 1000});
    check({}, {test::size(), 65536}, {.stripe_bytes = 65536});
    check({{"striping_factor", "7"}}, {7, 4 * mebibyte});
    layouts[root] = layouts[directory] = plain(65536, 1);
    check({}, one_each);
    for (const std::string& own :
         {plain(65536, 4), plain(65536, all_targets), plain(65536, 1, raid0, "flash")}) {
        layouts[directory] = own;
        check({}, {});
    }
    check({{"striping_factor", "7"}}, {7});
}

BOOST_AUTO_TEST_CASE(a_file_systems_default_is_never_narrowed, *test::needs_peers()) {
    split_into_nodes(1);
    const auto check_default = [&](const std::string& layout, sys::Striping expected) {
        layouts[root] = layouts[directory] = layout;
        check({}, expected);
    };
    check_default(plain(mebibyte, 24), {24, 4 * mebibyte});
    check_default(plain(mebibyte, all_targets), {2000, 4 * mebibyte});
    check_default(plain(mebibyte, 64, overstriped), {});
    check_default(composite({{plain(mebibyte, 1)}, {plain(mebibyte, all_targets)}}), {});
}

BOOST_AUTO_TEST_SUITE_END()
