/// \file
/// Options from text, from the environment and from the program, and which of them count.

#include "support/support.hpp"
#include "write/config/settings.hpp"

#include <cistern/error.hpp>

#include <cstdlib>
#include <fstream>

using namespace cistern;
using config::DatasetSettings;

namespace {

constexpr std::string_view everything_in_toml = R"(# Every key.
engine = "mpio"
compression = "gzip:6"
checksum = true
durable = false
keep_last = 3
max_open_files = 8
threads = 3
chunks = [4, 16]
collective = true
max_async_bytes = 5_000_000_000

[[datasets]]
pattern = "fields/*"
compression = "zstd"
chunks = "auto"

[[datasets]]
pattern = "history"
resizable = true
)";

constexpr std::string_view everything_in_json = R"(// Every key.
{"engine": "mpio", "compression": "gzip:6", "checksum": true, "durable": false, "keep_last": 3,
 "threads": 3, "max_open_files": 8, "chunks": [4, 16], "collective": true, "max_async_bytes": 5e9,
 "datasets": [{"pattern": "fields/*", "compression": "zstd", "chunks": "auto"},
              {"pattern": "history", "resizable": true, "chunks": null}]})";

void check_has_everything(const Options& options) {
    BOOST_CHECK(options.engine == Engine::mpio);
    BOOST_CHECK(options.compression == Compression::gzip(6));
    BOOST_CHECK(options.checksum == true);
    BOOST_CHECK(options.durable == false);
    BOOST_CHECK(options.keep_last == 3U);
    BOOST_CHECK(options.max_open_files == 8U);
    BOOST_CHECK(options.threads == 3U);
    BOOST_CHECK(options.chunks == Chunks({4, 16}));
    BOOST_CHECK(options.collective == true);
    BOOST_CHECK(options.max_async_bytes == 5'000'000'000U);
    const std::vector<DatasetRule> rules{{"fields/*", {Chunks::automatic(), Compression::zstd()}},
                                         {"history", {.resizable = true}}};
    BOOST_CHECK(options.datasets == rules);
}

bool is_unset(const Options& options) {
    return config::serialise(options) == config::serialise({});
}

void check_refused(const std::string& text, std::initializer_list<std::string_view> parts) {
    const std::string message =
        test::check_throws<UsageError>([&] { (void)Options::parse(text); }, parts);
    BOOST_CHECK_LT(message.size(), 500U);
}

std::string repeat(std::string_view text, int count) {
    std::string result;
    for (int i = 0; i < count; ++i) {
        result += text;
    }
    return result;
}

Options under(const char* environment, const Options& given = {}) {
    setenv("CISTERN_OPTIONS", environment, 1);
    return config::with_environment(given);
}

DatasetSettings settings(const Options& options, std::string_view name,
                         const DatasetOptions& given = {}, std::size_t axes = 2) {
    std::string warning;
    DatasetSettings result = config::settings_for(options, name, axes, given, warning);
    BOOST_CHECK_EQUAL(warning, "");
    return result;
}

const DatasetSettings contiguous{Chunks::none(), Compression::none()};

}  // namespace

BOOST_AUTO_TEST_CASE(both_formats_set_every_key) {
    check_has_everything(Options::parse(everything_in_toml));
    check_has_everything(Options::parse(everything_in_json));
    for (const char* nothing : {"", " \n", "{}", "# comment", "datasets = []"}) {
        BOOST_CHECK(is_unset(Options::parse(nothing)));
    }
}

BOOST_AUTO_TEST_CASE(options_survive_the_trip_to_other_ranks) {
    const std::string bytes = config::serialise(Options::parse(everything_in_toml));
    check_has_everything(config::deserialise(bytes));
    BOOST_CHECK(!config::deserialise(config::serialise({})).checksum);
}

BOOST_AUTO_TEST_CASE(files_work_as_windows_saves_them) {
    const auto path = test::scratch() / "my options.txt";
    for (const std::string_view text : {everything_in_toml, everything_in_json}) {
        std::ofstream file(path);
        file << "\xEF\xBB\xBF\r\n";
        for (const char letter : text) {
            file << (letter == '\n' ? "\r" : "") << letter;
        }
        file.close();
        check_has_everything(Options::parse(" @" + path.string() + "\n"));
    }
}

BOOST_AUTO_TEST_CASE(a_bad_file_is_named) {
    const auto directory = test::scratch();
    const std::string at = "@" + directory.string();
    test::check_throws<NotFoundError>([&] { (void)Options::parse(at + "/lost.toml"); },
                                      {"lost.toml"});
    test::check_throws<IoError>([&] { (void)Options::parse(at); }, {"directory"});
    std::ofstream(directory / "bad.toml") << "durable = true\nengine = mpio\n";
    check_refused(at + "/bad.toml", {"bad.toml", "line 2"});
    std::filesystem::resize_file(directory / "bad.toml", 1U << 30U);
    check_refused(at + "/bad.toml", {"bad.toml", "limit"});
}

BOOST_AUTO_TEST_CASE(values_come_in_any_letter_case_and_in_quotes) {
    const Options options =
        Options::parse("engine='MPIO'\ncompression=' Zstd: 3'\nchunks='Auto'\ndurable='True'");
    BOOST_CHECK(options.engine == Engine::mpio);
    BOOST_CHECK(options.compression == Compression::zstd(3));
    BOOST_CHECK(options.chunks == Chunks::automatic());
    BOOST_CHECK(options.durable == true);
    BOOST_CHECK(Options::parse(R"({"keep_last": "3"})").keep_last == 3U);
}

BOOST_AUTO_TEST_CASE(compression_is_a_codec_and_a_level) {
    BOOST_CHECK(Compression::parse("none") == Compression::none());
    BOOST_CHECK(Compression::parse("LZ4") == Compression::lz4());
    BOOST_CHECK(Compression::parse("gzip") == Compression::gzip(1));
    BOOST_CHECK(Compression::parse("zstd:22") == Compression::zstd(22));
    for (const char* bad : {"", "bzip2", "gzip:", "gzip:0", "gzip:10", "gzip:-1", "gzip:1x",
                            "zstd:23", "zstd:99999999999", "lz4:1", "none:0"}) {
        test::check_throws<UsageError>([&] { (void)Compression::parse(bad); }, {bad, "gzip:9"});
    }
}

BOOST_AUTO_TEST_CASE(openpmd_keys_are_understood) {
    const Options options = Options::parse(R"({
        "hdf5": {"dataset": {"chunks": "NONE"}, "independent_stores": false},
        "adios2": {"engine": {"type": "bp5"}}, "json": {}, "toml": {},
        "datasets": [{"pattern": "E", "hdf5": {"dataset": {"chunks": [2, 3]}}}]})");
    BOOST_CHECK(options.collective == true);
    BOOST_CHECK(settings(options, "B") == contiguous);
    BOOST_CHECK(settings(options, "E").chunks == Chunks({2, 3}));
    BOOST_CHECK(settings(Options::parse("resizable = true"), "a/b").resizable);

    const Options both = Options::parse(
        "chunks = 'auto'\ncollective = true\n[hdf5]\nindependent_stores = true\ndataset.chunks = "
        "[2]");
    BOOST_CHECK(both.chunks == Chunks::automatic() && both.collective == true);
}

BOOST_AUTO_TEST_CASE(an_unknown_key_warns_once_with_the_nearest) {
    const std::string warnings = test::standard_error_of([] {
        const Options options = Options::parse(R"(
            compresion = "gzip"
            durable = true
            adios2.anything = 1
            hdf5.dataset.Chunk = "none"
            datasets = [{pattern = "a", resizeable = true}, {pattern = "b", resizeable = true}])");
        BOOST_CHECK(!options.compression && !options.chunks && options.durable == true);
    });
    BOOST_CHECK_EQUAL(std::ranges::count(warnings, '\n'), 3);
    test::check_mentions(warnings,
                         {R"("compresion")", R"("compression")", R"("hdf5.dataset.chunks")",
                          R"("datasets.resizeable")", R"("datasets.resizable")"});
}

BOOST_AUTO_TEST_CASE(a_bad_value_names_its_key_and_what_is_allowed) {
    check_refused("engine = 'fast'", {"engine", "\"mpio\"", "\"fast\""});
    check_refused("compression = 6", {"compression", "zstd:22", "received 6"});
    check_refused("checksum = 1", {"checksum", "true or false"});
    check_refused("durable = 2024-01-01", {"durable", "a date"});
    check_refused("keep_last = 0", {"keep_last", "at least 1"});
    check_refused("max_open_files = -2", {"max_open_files", "-2"});
    check_refused(R"({"max_async_bytes": 1.5})", {"max_async_bytes", "whole number", "1.5"});
    check_refused("max_async_bytes = inf", {"max_async_bytes", "inf"});
    check_refused("chunks = [4, 0]", {"chunks", "\"auto\"", "[4, 0]"});
    check_refused("chunks = []", {"chunks"});
    check_refused("chunks = [" + repeat("1,", 33) + "]", {"chunks", "32"});
    check_refused("hdf5.dataset.chunks = 'some'", {"hdf5.dataset.chunks", "\"none\""});
    check_refused("hdf5 = 1", {"hdf5", "a table"});
    check_refused("[datasets]\npattern = 'a'", {"datasets", "an array of tables"});
    check_refused("[[datasets]]\ncompression = 'lz4'", {"datasets.pattern", "missing"});
    check_refused("[[datasets]]\npattern = ''", {"datasets", "pattern"});
    check_refused("chunks = 'none'\nchecksum = true", {"checksum", "none"});
    check_refused("chunks = 'none'\nresizable = true", {"resizable", "none"});
    check_refused("datasets = [{pattern = 'E', chunks = 'none', compression = 'lz4'}]",
                  {"\"E\"", "compression", "none"});
}

BOOST_AUTO_TEST_CASE(bad_syntax_and_excess_are_refused) {
    check_refused("{\"durable\": true,\n}", {"JSON", "line 2"});
    check_refused("{\"a\": \"" + repeat("x", 100000), {"JSON"});
    check_refused("/* */ [1]", {"a table"});
    check_refused("durable: true", {"TOML", "line 1"});
    check_refused("engine = '\xe9'", {"TOML"});
    check_refused(std::string("\xff\xfe{\0}\0", 6), {"UTF-8"});
    check_refused(repeat("#", (1 << 20) + 1), {"limit of 1048576"});
    check_refused("{\"a\":" + repeat("[", 100000) + repeat("]", 100000) + "}", {"limit of 16"});
    check_refused("a = " + repeat("[", 100000), {"depth"});
    check_refused(repeat("a.", 4096) + "a = 1", {"limit of 16"});
    check_refused(repeat("a.", 400000) + "a = 1", {"limit of 4096"});
}

BOOST_AUTO_TEST_CASE(the_environment_fills_what_the_program_left_unset) {
    const Options options = under("engine='mpio'\nchecksum=true\ncompression='lz4'",
                                  {.compression = Compression::none(), .checksum = false});
    BOOST_CHECK(options.engine == Engine::mpio);
    BOOST_CHECK(options.compression == Compression::none() && options.checksum == false);
    BOOST_CHECK(!options.durable);
    test::check_throws<UsageError>([] { under("engine=3"); }, {"CISTERN_OPTIONS", "engine"});
    test::check_throws<NotFoundError>([] { under("@lost"); }, {"CISTERN_OPTIONS", "lost"});
    unsetenv("CISTERN_OPTIONS");
    BOOST_CHECK(is_unset(config::with_environment({})));
}

BOOST_AUTO_TEST_CASE(the_environment_neither_overrides_nor_contradicts_the_program) {
    const char* const rule = "datasets = [{pattern = '*', compression = 'lz4', resizable = true}]";
    BOOST_CHECK(settings(under(rule), "a").compression == Compression::lz4());
    BOOST_CHECK(settings(under(rule, {.compression = Compression::gzip()}), "a") ==
                (DatasetSettings{{}, Compression::gzip(), false, true}));
    BOOST_CHECK(settings(under(rule, {.datasets = {{"a", {.resizable = false}}}}), "a") ==
                (DatasetSettings{{}, Compression::lz4()}));
    BOOST_CHECK(settings(under(rule, {.chunks = Chunks::none()}), "a") == contiguous);
    BOOST_CHECK(settings(under("checksum=true", {.chunks = Chunks::none()}), "a") == contiguous);
    BOOST_CHECK(settings(under("chunks='none'", {.checksum = true}), "a").checksum);
}

BOOST_AUTO_TEST_CASE(only_the_program_sets_keep_last) {
    const std::string warning =
        test::standard_error_of([] { BOOST_CHECK(is_unset(under("keep_last=1"))); });
    test::check_mentions(warning, {"keep_last", "ignored"});
    BOOST_CHECK(under("durable=false", {.keep_last = 2}).durable == true);
}

BOOST_AUTO_TEST_CASE(the_programs_own_options_are_checked) {
    const auto check = [](const Options& given, std::string_view part) {
        test::check_throws<UsageError>([&] { under("", given); }, {part});
    };
    check({.compression = Compression::gzip(10)}, "gzip level from 1 to 9, received 10");
    check({.keep_last = 0}, "keep_last");
    check({.max_open_files = 0}, "max_open_files");
    check({.threads = 0}, "threads");
    check({.chunks = Chunks({4, -1})}, "chunks");
    check({.compression = Compression::lz4(), .chunks = Chunks::none()}, "needs chunks");
    check({.datasets = {{"E*", {.compression = Compression::zstd(0)}}}}, "\"E*\"");
}

BOOST_AUTO_TEST_CASE(the_call_beats_the_first_rule_which_beats_the_collector) {
    const Options options{.compression = Compression::gzip(),
                          .checksum = true,
                          .chunks = Chunks({8, 8}),
                          .datasets = {{"/fields/[EB]/?", {.compression = Compression::lz4()}},
                                       {"fields/*", {Chunks({2, 2}), Compression::zstd()}}}};
    BOOST_CHECK(settings({}, "x") == DatasetSettings{});
    BOOST_CHECK(settings(options, "my/fields/x") ==
                (DatasetSettings{{8, 8}, Compression::gzip(), true}));
    BOOST_CHECK(settings(options, "fields/J/x") ==
                (DatasetSettings{{2, 2}, Compression::zstd(), true}));
    BOOST_CHECK(settings(options, "fields/E/x") ==
                (DatasetSettings{{2, 2}, Compression::lz4(), true}));
    BOOST_CHECK(settings(options, "fields/E/x", {Chunks::automatic(), Compression::none(), true}) ==
                (DatasetSettings{{}, Compression::none(), true, true}));
}

BOOST_AUTO_TEST_CASE(between_no_chunks_and_what_needs_them_the_more_specific_wins) {
    const Options packed{.compression = Compression::gzip(), .checksum = true};
    const Options flat{.chunks = Chunks::none()};
    BOOST_CHECK(settings(packed, "a", {.chunks = Chunks::none()}) == contiguous);
    BOOST_CHECK(settings(flat, "a", {.compression = Compression::none()}) == contiguous);
    BOOST_CHECK(settings(flat, "a", {.compression = Compression::lz4()}) ==
                (DatasetSettings{{}, Compression::lz4()}));
    BOOST_CHECK(settings(flat, "a", {.resizable = true}) == (DatasetSettings{{}, {}, false, true}));
    BOOST_CHECK(settings(packed, "a", {.resizable = true}, 0) ==
                (DatasetSettings{Chunks::none(), Compression::none(), true}));
}

BOOST_AUTO_TEST_CASE(bad_options_of_a_call_are_errors) {
    const auto check = [](const DatasetOptions& given, std::string_view part) {
        test::check_throws<UsageError>([&] { settings({}, "a", given); }, {part});
    };
    check({Chunks({4})}, "expected 2 axes");
    check({Chunks({4, 0})}, "[4, 0]");
    check({.compression = Compression::zstd(23)}, "1 to 22");
    check({Chunks::none(), Compression::gzip()}, "compression needs chunks");
    check({Chunks::none(), {}, true}, "resizable needs chunks");
}

BOOST_AUTO_TEST_CASE(a_general_chunk_shape_of_the_wrong_length_is_ignored) {
    const Options options{.chunks = Chunks({5}), .datasets = {{"*", {Chunks({2, 2})}}}};
    std::string warning;
    BOOST_CHECK(config::settings_for(options, "a", 1, {}, warning).chunks == Chunks({5}));
    test::check_mentions(warning, {"[2, 2]", "ignored"});
    BOOST_CHECK(config::settings_for(options, "a", 3, {}, warning).chunks == Chunks::automatic());
    BOOST_CHECK(settings(options, "a").chunks == Chunks({2, 2}));
}
