#include "conventions/fixture.hpp"

#include <cistern/bigint.hpp>
#include <cistern/ragged.hpp>

namespace {

using namespace cistern;
using Strings = std::vector<std::string>;

template <class T>
using Rows = std::vector<std::vector<T>>;

template <class T>
Ragged<T> ragged(const Rows<T>& rows) {
    Ragged<T> result;
    for (const std::vector<T>& row : rows) {
        result.push_back(row);
    }
    return result;
}

template <class T>
void check_every_range(const Reader& in, const char* name, const Rows<T>& rows) {
    BOOST_CHECK_EQUAL(ragged_rows(in, name), rows.size());
    const Ragged<T> all = read_ragged<T>(in, name);
    BOOST_CHECK(std::ranges::equal(all[rows.size() - 1], rows.back()));
    BOOST_CHECK(std::ranges::equal(all[0], rows.front()));
    test::for_each_range(rows, [&](const Box& box, const Rows<T>& expected) {
        BOOST_CHECK_MESSAGE(read_ragged<T>(in, name, box) == ragged(expected), name << ' ' << box);
    });
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(ragged_arrays, test::SeriesFixture)

BOOST_AUTO_TEST_CASE(offsets_are_global_and_any_rows_read_back) {
    const Rows<double> numbers{{}, {1, 2, 3}, {}, {4}, {5, 6}, {}};
    const Rows<bool> flags{{true}, {false, true}, {true}};
    const Rows<std::string> words{{"a", ""}, {}, {"µm"}, {"last", "one"}};
    const Rows<__int128_t> big{{1}, {}, {-1, __int128_t{1} << 100U}};
    const Reader in = write([&](Writer& step) {
        write_ragged(step, "numbers", ragged(test::part_of(numbers)));
        write_ragged(step, "flags", ragged(test::part_of(flags)));
        write_ragged(step, "words", ragged(test::part_of(words)));
        write_ragged(step, "big", ragged(test::part_of(big)));
        write_ragged(step, "none", Ragged<float>{});
        write_ragged(step, "blank", std::array{0, 0}, Strings{});
    });
    check_every_range(in, "numbers", numbers);
    check_every_range(in, "flags", flags);
    check_every_range(in, "words", words);
    check_every_range(in, "big", big);
    BOOST_CHECK(read_ragged<float>(in, "none") == Ragged<float>{});
    BOOST_CHECK(read_ragged<std::string>(in, "blank", in.share("blank/segments")) ==
                ragged<std::string>({{}, {}}));
    judge(test::python_call("check_layout"));
}

BOOST_AUTO_TEST_CASE(values_may_be_members_of_structs) {
    const std::vector<std::pair<int, float>> pairs{{1, 0.5F}, {2, 1.5F}, {3, 2.5F}};
    const Reader in = write([&](Writer& step) {
        write_ragged(step, "r", std::vector{0U, 1U}, member(pairs, &std::pair<int, float>::second));
    });
    BOOST_CHECK(read_ragged<float>(in, "r", in.share("r/segments")) ==
                ragged<float>({{0.5F}, {1.5F, 2.5F}}));
}

BOOST_AUTO_TEST_CASE(rewriting_may_change_the_kind_of_values) {
    const auto numbers = ragged<int>({{1, 2}});
    const auto words = ragged<std::string>({{"a"}});
    write([&](Writer& step) { write_ragged(step, "r", words); });
    Reader in = write([&](Writer& step) { write_ragged(step, "r", numbers); }, Access::append);
    BOOST_CHECK(in.datasets() == (Strings{"r/segments", "r/values"}));
    BOOST_CHECK(read_ragged<int>(in, "r", {{0}, {1}}) == numbers);
    in = write([&](Writer& step) { write_ragged(step, "r", words); }, Access::append);
    BOOST_CHECK(read_ragged<std::string>(in, "r", {{0}, {1}}) == words);
}

BOOST_AUTO_TEST_CASE(one_ranks_mistake_fails_all) {
    const auto with_segments = [](std::vector<int> segments) {
        return
            [segments = test::is_last_rank() ? std::move(segments) : std::vector{0}](Writer& step) {
                write_ragged(step, "r", segments, std::array{1, 2, 3});
            };
    };
    const std::string rank = "rank " + std::to_string(test::size() - 1);
    check_refused(with_segments({1}), {rank, "\"r\"", "row 0", "received 1"});
    check_refused(with_segments({0, 2, 1}), {"row 2", "from 2 to 3, received 1"});
    check_refused(with_segments({0, 4}), {"row 1", "received 4"});
    check_refused(with_segments({0, -1}), {"row 1", "received -1"});
    check_refused(with_segments({}), {"no values without rows"});
    check_refused(
        [](Writer& step) {
            write_strings(step, "s", Strings{"a", {test::is_last_rank() ? '\0' : 'b'}});
        },
        {rank, "string 1 has a zero byte"});
}

BOOST_AUTO_TEST_CASE(arkoudas_groups_open) {
    const Reader in = made_by_h5py(test::python_call("write_as_arkouda"));
    test::for_each_range(Strings{"ab", "", "c"}, [&](const Box& box, const Strings& expected) {
        BOOST_CHECK(read_strings(in, "bare", box) == expected);
        BOOST_CHECK(read_strings(in, "dataset", box) == expected);
    });
    check_every_range<std::string>(in, "words", {{"ab", ""}, {"c"}});
    check_every_range<bool>(in, "flags", {{true}, {false, true}});
    for (const char* name : {"unended", "cut"}) {
        test::check_throws<FormatError>([&] { (void)read_strings(in, name); }, {name, "zero byte"});
    }
    for (const char* name : {"descending", "beyond", "negative"}) {
        test::check_throws<FormatError>([&] { (void)read_ragged<int>(in, name); },
                                        {name, "ascend"});
    }
    test::check_throws<MismatchError>([&] { (void)read_ragged<int>(in, "bare"); }, {"ragged"});
    test::check_throws<MismatchError>([&] { (void)read_strings(in, "words"); }, {"strings"});
    test::check_throws<UsageError>(
        [&] {
            (void)read_ragged<bool>(in, "flags", {{1}, {2}});
        },
        {"flags", "[2] at [1]"});
}

BOOST_AUTO_TEST_CASE(arkoudas_own_old_file_opens, *test::needs_data()) {
    const auto in = Reader::open_file(test::data_directory() / "arkouda/Legacy_String.hdf5");
    BOOST_CHECK(read_strings(in, "strings_array") == (Strings{"ABC", "DEF", "GHI"}));
}

BOOST_AUTO_TEST_CASE(settings_that_change_values_reach_only_the_values) {
    __extension__ using Big = __int128;
    const DatasetOptions narrow{.store_as = type_of<std::int8_t>(), .fill = 7};
    for (const bool is_by_rule : {false, true}) {
        const DatasetOptions options = is_by_rule ? DatasetOptions() : narrow;
        const Options rules{.datasets = std::vector(is_by_rule ? 1 : 0, DatasetRule{"*", narrow})};
        ParallelDataCollector series(MPI_COMM_WORLD, directory / "sim", Access::create, rules);
        auto step = series.begin(0);
        write_ragged(step, "rows", std::vector{0, 200}, std::vector(201, 1), options);
        write_strings(step, "words", Strings{"µm"}, options);
        write_bigint(step, "big", std::vector<Big>{-300},
                     placed({test::size() + 1}, {test::rank()}, {1}), options);
        step.commit();
        const Reader in = series.read(0);
        BOOST_CHECK(in.info("rows/values").type == type_of<std::int8_t>());
        BOOST_CHECK(in.info("rows/segments").type == type_of<std::int64_t>());
        BOOST_CHECK_EQUAL(read_strings(in, "words").at(0), "µm");
        BOOST_CHECK(read_bigint<Big>(in, "big").front() == -300);
        BOOST_CHECK(read_bigint<Big>(in, "big").back() == 0);
    }
}

BOOST_AUTO_TEST_SUITE_END()
