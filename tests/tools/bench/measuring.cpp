// The parts of the benchmark on which the truth of its figures rests.

#include "arrays.hpp"
#include "growth.hpp"
#include "statistics.hpp"
#include "support/support.hpp"

BOOST_AUTO_TEST_CASE(the_ranks_blocks_add_up_to_the_dataset) {
    for (const std::string& name : bench::workload_names()) {
        std::uint64_t elements = 0;
        for (int rank = 0; rank < 3; ++rank) {
            for (const bench::Box& box : bench::make_workload(name, 1, rank, 3).blocks) {
                elements += box.shape.elements();
            }
        }
        BOOST_TEST(elements == bench::make_workload(name, 1, 0, 3).global.elements(), name);
    }
    BOOST_TEST(bench::make_workload("fields", 1, 0, 2).bytes() == 8U * 256 * 256 * 384 * 4);
    BOOST_TEST(bench::make_workload("blocks", 1, 0, 2).blocks.size() == 4096U);
}

BOOST_AUTO_TEST_CASE(verification_finds_changed_swapped_and_missing_data) {
    const bench::Workload workload = bench::make_workload("ghost", 0.001, 1, 2);
    const bench::Arrays right = bench::make_arrays(workload);
    bench::verify(workload, right);

    const auto check_found = [&](std::string_view name, const auto& spoil) {
        bench::Arrays arrays = right;
        spoil(arrays);
        test::check_throws<std::runtime_error>([&] { bench::verify(workload, arrays); }, {name});
    };
    check_found("field7", [](bench::Arrays& arrays) { arrays[7].back() = 0; });
    check_found("field2", [](bench::Arrays& arrays) { std::swap(arrays[2], arrays[3]); });
    check_found("field0", bench::erase);
    check_found("field0", [](bench::Arrays& arrays) {
        arrays = bench::make_arrays(bench::make_workload("ghost", 0.001, 0, 2));
    });
}

BOOST_AUTO_TEST_CASE(growth_is_judged_by_time_and_by_memory) {
    const auto is_linear = [](bench::Expense small, bench::Expense large) {
        return bench::Growth{"", "", "", 1, small, large}.is_linear();
    };
    BOOST_TEST(is_linear({1, 1e7}, {15, 15e7}));
    BOOST_TEST(!is_linear({1, 1e7}, {16, 1e7}));
    BOOST_TEST(!is_linear({1, 1e7}, {1, 16e7}));
    BOOST_TEST(is_linear({0, 0}, {0.07, 15e6}));
    BOOST_TEST(!is_linear({0, 0}, {0.08, 0}));
}

BOOST_AUTO_TEST_CASE(quartiles) {
    const bench::Summary summary = bench::summarize({{9, 1}, {1, 7}, {4, 0}, {2, 0}, {5, 0}});
    BOOST_TEST(summary.lower_quartile == 2.0);
    BOOST_TEST(summary.median == 4.0);
    BOOST_TEST(summary.spread == 0.75);
    BOOST_TEST(summary.peak_bytes == 7U);
    BOOST_TEST(bench::summarize({{1, 0}, {3, 0}}).lower_quartile == 1.5);
}

BOOST_AUTO_TEST_CASE(peak_memory_counts_what_was_freed_again_and_no_earlier_peak) {
    constexpr std::uint64_t bytes = 64 << 20;
    const auto nothing = [] {};
    const auto touch = [&] { bench::warm_memory(bytes, nothing); };
    BOOST_TEST(bench::cost_of(touch, nothing).peak_bytes > bytes / 2);
    BOOST_TEST(bench::cost_of(nothing, nothing).peak_bytes < bytes / 2);
}
