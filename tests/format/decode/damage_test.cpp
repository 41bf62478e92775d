// Any bytes give a result, or an error that names the cause.
#include "format/decode/fixtures.hpp"
#include "format/decode/hostile.hpp"

namespace {

using namespace cistern;
namespace decode = format::decode;
using test::Content;

/// With compact and dense storage, and without the structures that have no checksum.
Content checksummed_file() {
    test::Sample sample;
    format::Object& dataset = sample.add<int>("group/x", {});
    for (int i = 0; i < 40; ++i) {
        sample.model.add("link " + std::to_string(i), format::ExternalLink{"a", "b"});
        dataset.attributes.set({std::to_string(i), to_value(i)});
    }
    return test::content_of(sample);
}

/// Checks that the content is refused with this code and these words.
void check_refused(const Content& content, ErrorCode code, std::string_view words) {
    try {
        (void)test::dump(test::source_of(content));
        BOOST_ERROR("nothing was thrown for: " << words);
    } catch (const Error& error) {
        BOOST_CHECK_MESSAGE(error.code() == code, error.what());
        test::check_mentions(error.what(), {words});
    }
}

/// Notes the bytes that the decoder asks for, as only a change to those can matter.
class WatchingSource final : public decode::Source {
public:
    explicit WatchingSource(const Content& content) noexcept : content_(content) {}

    [[nodiscard]] std::uint64_t size() const noexcept override { return content_.size(); }
    [[nodiscard]] decode::Piece load(std::uint64_t position, std::size_t count) const override {
        if (count > 0) {
            loaded.emplace_back(position, std::min<std::size_t>(count, 200));
        }
        return {std::span(content_).subspan(position, count)};
    }

    mutable std::vector<std::pair<std::uint64_t, std::size_t>> loaded;

private:
    const Content& content_;
};

/// \returns how many of the changes were refused.
int mutate(const Content& content, unsigned trials) {
    const auto watcher = std::make_shared<WatchingSource>(content);
    (void)test::dump(watcher, {.value_bytes = 0});
    BOOST_REQUIRE_EQUAL(test::decode_hostile(content), 0);
    int refused = 0;
    for (unsigned seed = 0; seed < trials; ++seed) {
        BOOST_TEST_INFO_SCOPE("seed " << seed);
        std::mt19937_64 random(seed);
        Content changed = content;
        for (std::uint64_t left = 1 + random() % 4; left > 0; --left) {
            const auto [start, count] = watcher->loaded[random() % watcher->loaded.size()];
            const std::size_t at = start + random() % count;
            const std::array<std::uint64_t, 5> values = {
                static_cast<std::uint64_t>(changed[at]) ^ 1U << random() % 8, 0, ~0ULL, random(),
                watcher->loaded[random() % watcher->loaded.size()].first};
            const std::size_t width = random() % 3 == 0 && at + 8 <= changed.size() ? 8 : 1;
            format::store(&changed[at], values.at(random() % values.size()), width);
        }
        BOOST_REQUIRE_NO_THROW(refused += test::decode_hostile(changed) > 0 ? 1 : 0);
    }
    return refused;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(damage)

BOOST_AUTO_TEST_CASE(what_is_not_a_whole_file_is_refused_in_plain_words) {
    check_refused({}, ErrorCode::format, "is empty");
    check_refused(Content(5000), ErrorCode::format, "is not an HDF5 file");
    Content content = checksummed_file();
    content.pop_back();
    check_refused(content, ErrorCode::format, "is truncated");
    content.resize(20);
    check_refused(content, ErrorCode::format, "is truncated");
}

BOOST_AUTO_TEST_CASE(a_flipped_bit_under_a_checksum_is_damage) {
    Content content = checksummed_file();
    const std::string expected = test::dump(test::source_of(content));
    const auto try_bit = [&](std::size_t at, std::size_t bit) {
        content[at] ^= std::byte{1} << bit;
        try {
            BOOST_REQUIRE_MESSAGE(test::dump(test::source_of(content)) == expected, at);
        } catch (const Error& error) {
            BOOST_REQUIRE_MESSAGE(error.code() == ErrorCode::format, at << ": " << error.what());
        }
        content[at] ^= std::byte{1} << bit;
    };
    for (std::size_t at = 0; at < content.size(); ++at) {
        try_bit(at, at % 8);
    }
    for (std::size_t bit = 0; bit < 8; ++bit) {
        try_bit(8, bit);  // The superblock's version.
    }
}

BOOST_AUTO_TEST_CASE(a_newer_version_is_not_damage) {
    const Content sound = checksummed_file();
    const std::size_t root = decode::File(test::source_of(sound)).superblock().root;
    const auto with_version = [&](std::size_t start, std::size_t at, std::size_t end) {
        Content content = sound;
        content[at] = std::byte{9};
        const auto covered = std::span(content).subspan(start, end - 4 - start);
        format::store(&content[end - 4], format::checksum(covered), 4);
        return content;
    };
    check_refused(with_version(0, 8, 48), ErrorCode::unsupported, "superblock has version 9");
    check_refused(with_version(root, root + 4, sound.size()), ErrorCode::unsupported, "version 9");
}

BOOST_AUTO_TEST_CASE(a_failed_read_is_not_damage_and_can_be_tried_again) {
    const Content content = test::content_of(test::random_sample(0));
    bool fails = false;
    const auto source = test::paged_source_of(content, [&] {
        if (fails) {
            throw IoError("the disk is away");
        }
    });
    const decode::File file(source);
    fails = true;
    test::check_throws<IoError>([&] { (void)test::dump(*source, file); }, {"the disk is away"});
    fails = false;
    BOOST_CHECK(test::dump(*source, file) == test::dump(test::source_of(content)));
}

BOOST_AUTO_TEST_CASE(a_file_that_was_never_closed_says_so, *test::needs_data()) {
    const Content content = test::content_of(
        test::data_directory() / "jhdf/test_byteshuffle_compressed_datasets_latest.hdf5");
    BOOST_CHECK(decode::File(test::source_of(content)).superblock().has_write_flag);
    BOOST_CHECK(!decode::File(test::source_of(checksummed_file())).superblock().has_write_flag);
}

BOOST_AUTO_TEST_CASE(mutated_files_give_a_result_or_a_format_error) {
    const std::filesystem::path directory = test::scratch();
    const char* const generate = std::getenv("CISTERN_TEST_GENERATE");
    const char* const seeds = std::getenv("CISTERN_TEST_SEEDS");
    BOOST_REQUIRE(generate != nullptr);
    BOOST_REQUIRE_EQUAL(test::run({test::python(), "-B", generate, directory}), 0);
    const auto trials = static_cast<unsigned>(seeds != nullptr ? std::stoul(seeds) : 100);
    int files = 0;
    for (const auto& entry : std::filesystem::directory_iterator(directory)) {
        BOOST_TEST_INFO_SCOPE(entry.path());
        BOOST_CHECK_GT(mutate(test::content_of(entry.path()), trials), 0);
        ++files;
    }
    BOOST_CHECK_GT(files, 0);
}

BOOST_AUTO_TEST_SUITE_END()
