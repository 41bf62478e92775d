// The decoder gives back the model that was encoded, cheaply and on any thread.
#include "format/decode/attribute.hpp"
#include "format/decode/chunk_index.hpp"
#include "format/decode/fixtures.hpp"
#include "format/decode/group.hpp"
#include "format/decode/native_type.hpp"
#include "format/decode/paths.hpp"

#include <future>

namespace {

using namespace cistern;
namespace decode = format::decode;

void check_same_type(const decode::Datatype& stored, const Type& type) {
    BOOST_REQUIRE_EQUAL(native_type(stored), type);
    BOOST_REQUIRE_MESSAGE(is_stored_natively(stored, type), type);
}

void check_same_chunks(const decode::File& file, const decode::Dataset& found,
                       const format::Chunked& list) {
    std::vector<format::Chunk> chunks(list.count);
    list.read(0, chunks);
    const Shape& extents = std::get<decode::Chunked>(found.layout).shape;
    std::size_t seen = 0;
    decode::ChunkIndex(file, found).for_each([&](const Shape& offset, const auto& at) {
        std::uint64_t number = 0;
        for (std::size_t axis = 0; axis < offset.size(); ++axis) {
            number *= decode::units_for(found.space.shape[axis], extents[axis]);
            number += offset[axis] / extents[axis];
        }
        const format::Chunk& chunk = chunks.at(seen++);
        BOOST_REQUIRE(number == chunk.number && at.address == chunk.address &&
                      at.size == chunk.bytes && at.skipped == chunk.skipped);
    });
    BOOST_REQUIRE_EQUAL(seen, chunks.size());
}

void check_same_dataset(const decode::Object& object, const format::Dataset& dataset) {
    const decode::Dataset found = read_dataset(object);
    const Storage& storage = dataset.storage;
    check_same_type(found.type, dataset.type);
    BOOST_REQUIRE_EQUAL(found.space.shape, storage.shape);
    BOOST_REQUIRE_EQUAL(found.space.max_shape != found.space.shape, storage.resizable);
    BOOST_REQUIRE(found.filters.pipeline == storage.pipeline);
    BOOST_REQUIRE(std::ranges::equal(found.fill.element.bytes, storage.fill));
    if (const auto* const list = std::get_if<format::Chunked>(&dataset.layout)) {
        BOOST_REQUIRE_EQUAL(std::get<decode::Chunked>(found.layout).shape, storage.chunk);
        check_same_chunks(object.file(), found, *list);
    } else if (const auto* const compact = std::get_if<format::Compact>(&dataset.layout)) {
        BOOST_REQUIRE(std::ranges::equal(std::get<decode::Compact>(found.layout).elements.bytes,
                                         compact->bytes));
    } else if (found.space.elements > 0) {
        BOOST_REQUIRE(std::get<decode::Contiguous>(found.layout).position ==
                      std::get<format::Contiguous>(dataset.layout).address);
    }
}

void check_same_object(const decode::Object& found, const format::Object& object) {
    BOOST_TEST_INFO_SCOPE(object.path());
    BOOST_REQUIRE(test::lookups_agree(found));
    BOOST_REQUIRE_EQUAL(attributes_of(found).size(), object.attributes.all().size());
    for (const format::Attribute& attribute : object.attributes.all()) {
        const auto [type, space, elements] =
            find_attribute(found, attribute.name).value().contents();
        check_same_type(type, attribute.value.type);
        BOOST_REQUIRE_EQUAL(space.shape, attribute.value.shape);
        BOOST_REQUIRE(std::ranges::equal(elements.bytes, attribute.value.bytes));
    }
    BOOST_REQUIRE_EQUAL(found.kind() == decode::Object::Kind::group, object.is_group());
    if (object.dataset() != nullptr) {
        check_same_dataset(found, *object.dataset());
    }
    const decode::Group group(found);
    BOOST_REQUIRE_EQUAL(group.links().size(), object.children().size());
    for (const format::Object* const child : object.children()) {
        const decode::Link link = group.find(child->name()).value();
        if (child->link() != nullptr) {
            BOOST_REQUIRE(link.file == child->link()->file && link.path == child->link()->path);
        } else {
            check_same_object(decode::Object(found.file(), link.address), *child);
        }
    }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(round_trip)

BOOST_AUTO_TEST_CASE(decoding_gives_back_random_models) {
    const char* const seeds = std::getenv("CISTERN_TEST_SEEDS");
    for (unsigned seed = 0; seed < (seeds != nullptr ? std::stoul(seeds) : 4); ++seed) {
        BOOST_TEST_INFO_SCOPE("seed " << seed);
        const test::Sample sample = test::random_sample(seed);
        const test::Content content = test::content_of(sample);
        const decode::File file(test::source_of(content));
        check_same_object(decode::Object(file, file.superblock().root), sample.model.root());
    }
}

BOOST_AUTO_TEST_CASE(finding_one_dataset_takes_a_few_reads) {
    for (const auto& [datasets, most_reads] : {std::pair{3, 1}, {20000, 8}}) {
        test::Sample sample;
        for (int i = 0; i < datasets; ++i) {
            sample.add<int>("data/0/" + std::to_string(i), {i});
        }
        const test::Content content = test::content_of(sample);
        int reads = 0;
        const decode::File file(test::paged_source_of(content, [&] { ++reads; }));
        const decode::Object object(file, resolve(root_of(file), "data/0/2").value().address);
        const auto layout = std::get<decode::Contiguous>(read_dataset(object).layout);
        BOOST_CHECK(content.at(layout.position.value()) == std::byte{2});
        BOOST_CHECK_LE(reads, most_reads);
    }
}

BOOST_AUTO_TEST_CASE(threads_share_one_file) {
    const test::Content content = test::content_of(test::random_sample(1));
    const auto source = test::paged_source_of(content, [] {});
    const decode::File file(source);
    std::vector<std::future<std::string>> dumps(4);
    for (auto& dump : dumps) {
        dump = std::async(std::launch::async, [&] { return test::dump(*source, file); });
    }
    const std::string expected = test::dump(test::source_of(content));
    for (auto& dump : dumps) {
        BOOST_CHECK(dump.get() == expected);
    }
}

BOOST_AUTO_TEST_CASE(external_links_lead_into_the_files_that_the_caller_opens) {
    test::Sample sample;
    sample.add<int>("x", {1});
    sample.model.add("root", format::ExternalLink{"other.h5", "/"});
    sample.model.add("circle", format::ExternalLink{"other.h5", "/circle"});
    sample.model.add("lost", format::ExternalLink{"lost.h5", "/x"});
    const test::Content content = test::content_of(sample);
    const decode::File file(test::source_of(content));
    const decode::File other(test::source_of(content));
    const auto open = [&](const decode::File& /*parent*/, std::string_view name) {
        return name == "other.h5" ? &other : nullptr;
    };
    BOOST_CHECK(resolve(root_of(file), "root/x", open).value() == resolve(root_of(other), "x"));
    BOOST_CHECK(!resolve(root_of(file), "root/x"));
    BOOST_CHECK(!resolve(root_of(file), "circle", open));
    BOOST_CHECK(!resolve(root_of(file), "lost", open));
}

BOOST_AUTO_TEST_SUITE_END()
