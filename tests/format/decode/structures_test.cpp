// Structures that libhdf5 does not write, built field by field: rare ones and hostile ones.
#include "format/decode/btree1.hpp"
#include "format/decode/chunk_index.hpp"
#include "format/decode/fixtures.hpp"
#include "format/decode/fractal_heap.hpp"
#include "format/decode/native_type.hpp"
#include "format/decode/selection.hpp"

namespace {

using namespace cistern;
namespace decode = format::decode;

/// A superblock, and then what the test appends.
struct Handmade : format::Bytes {
    Handmade() { zeros(48); }

    void fields(std::size_t width, std::initializer_list<std::uint64_t> values) {
        for (const std::uint64_t value : values) {
            number(value, width);
        }
    }

    [[nodiscard]] decode::File file() const {
        Handmade all;
        all.clear();
        all.text("\x89HDF\r\n\x1a\n");
        all.fields(1, {2, 8, 8, 0});
        all.fields(8, {0, format::no_address, size(), 48});
        all.checksum_from(0);
        all.append(from(48));
        return decode::File(std::make_shared<decode::MemorySource>(
            decode::make_piece({all.from(0).begin(), all.from(0).end()})));
    }

    [[nodiscard]] decode::Cursor cursor() const { return {{"message", 0}, from(48), {}}; }
};

/// A node of a tree with one axis. All its children are the same.
std::uint64_t add_chunk_node(Handmade& out, std::uint64_t level, std::uint64_t child,
                             std::initializer_list<std::uint64_t> offsets) {
    const std::uint64_t address = out.size();
    out.text("TREE");
    out.fields(1, {1, level});
    out.u16(offsets.size());
    out.fields(8, {format::no_address, format::no_address});
    for (const std::uint64_t offset : offsets) {
        out.fields(8, {2, offset, 0, child});
    }
    out.zeros(24);
    return address;
}

void check_chunk_tree_refused(const Handmade& out, std::uint64_t root, std::string_view words) {
    decode::Dataset dataset{{}, {{100}, {100}, 100}};
    dataset.layout = decode::Chunked{.shape = {2}, .bytes = 2, .address = root};
    const decode::File file = out.file();
    test::check_throws<FormatError>(
        [&] { decode::ChunkIndex(file, dataset).for_each([](const Shape&, const auto&) {}); },
        {"damaged", words});
}

struct VisitAll {
    static bool is_passed(decode::ByteSpan /*key*/) { return false; }
    static bool visit(decode::ByteSpan /*key*/, std::uint64_t /*address*/) { return true; }
    static void check(const decode::Btree1::Node&, decode::ByteSpan, decode::ByteSpan) {}
};

}  // namespace

BOOST_AUTO_TEST_SUITE(structures)

BOOST_AUTO_TEST_CASE(a_header_that_continues_in_itself_is_damage) {
    Handmade out;
    out.fields(2, {1, 1});
    out.fields(4, {1, 24, 0});
    out.fields(2, {0x10, 16, 0, 0});
    out.fields(8, {64, 24});
    test::check_throws<FormatError>([&] { decode::Object(out.file(), 48); }, {"back to itself"});
}

BOOST_AUTO_TEST_CASE(chunk_trees_with_circles_or_wrong_keys_are_damage) {
    Handmade out;
    check_chunk_tree_refused(out, add_chunk_node(out, 1, out.size(), {0}), "wrong level");
    check_chunk_tree_refused(out, add_chunk_node(out, 0, 0, {4, 2}), "out of order");
    check_chunk_tree_refused(out, add_chunk_node(out, 0, 0, {0, 3}), "off the grid");
    check_chunk_tree_refused(out, add_chunk_node(out, 0, 1U << 20U, {0}), "end of the file");
    const std::uint64_t leaf = add_chunk_node(out, 0, 0, {0, 2});
    check_chunk_tree_refused(out, add_chunk_node(out, 1, leaf, {0, 4}), "out of order");
}

BOOST_AUTO_TEST_CASE(a_small_tree_with_countless_paths_is_damage) {
    Handmade out;
    std::uint64_t root = 0;
    for (unsigned level = 0; level < 100; ++level) {
        root = add_chunk_node(out, level, root, {0, 2});
    }
    const decode::File file = out.file();
    VisitAll search;
    test::check_throws<FormatError>(
        [&] { decode::Btree1(file, root, decode::Btree1::Type::chunks, 24).walk(search); },
        {"overlaps itself"});
}

BOOST_AUTO_TEST_CASE(a_long_heap_id_holds_a_tiny_object_or_the_place_of_a_huge_one) {
    for (const std::size_t id_bytes : {17U, 40U}) {
        Handmade out;
        out.text("FRHP");
        out.u8(0);
        out.u16(id_bytes);
        out.zeros(3 + 4 + 12 * 8);
        out.u16(4);
        out.fields(8, {512, 4096});
        out.fields(2, {32, 0});
        out.u64(format::no_address);
        out.u16(0);
        out.checksum_from(48);
        const decode::File file = out.file();
        const decode::FractalHeap heap(file, 48);

        const std::string tiny = id_bytes == 17 ? "\x22tin" : std::string("\x20\x02tin");
        BOOST_CHECK_EQUAL(decode::text_in(heap.find(format::bytes_of(tiny + "y")).bytes), "tin");
        Handmade huge;
        huge.u8(0x10);
        huge.fields(8, {48, 4});
        BOOST_CHECK_EQUAL(decode::text_in(heap.find(huge.from(48)).bytes), "FRHP");
    }
}

BOOST_AUTO_TEST_CASE(the_oldest_layouts_hold_chunks_and_compact_data) {
    const auto layout_in = [](const Handmade& body) {
        Handmade out;
        out.fields(2, {1, 1});
        out.fields(4, {1, 8 + body.from(48).size(), 0});
        out.fields(2, {0x08, body.from(48).size(), 0, 0});
        out.append(body.from(48));
        const decode::File file = out.file();
        return read_layout(decode::Object(file, 48), {{3}, {3}, 3}, 1);
    };
    Handmade chunked;
    chunked.fields(4, {0x020201, 0, 77, 0, 2, 1});
    const auto chunks = std::get<decode::Chunked>(layout_in(chunked));
    BOOST_CHECK(chunks.shape == Shape{2} && chunks.bytes == 2 && chunks.address == 77);
    Handmade compact;
    compact.fields(4, {0x000202, 0, 3, 1, 3});
    compact.text("abc");
    const auto held = std::get<decode::Compact>(layout_in(compact));
    BOOST_CHECK_EQUAL(decode::text_in(held.elements.bytes), "abc");
}

BOOST_AUTO_TEST_CASE(addresses_of_16_bytes_are_read_while_they_fit) {
    Handmade out;
    out.fields(8, {77, 0, format::no_address, format::no_address, 0, 1});
    decode::Cursor in({"message", 0}, out.from(48), {16, 16});
    BOOST_CHECK_EQUAL(in.pointer(), 77U);
    BOOST_CHECK_EQUAL(in.pointer(), format::no_address);
    test::check_throws<FormatError>([&] { (void)in.pointer(); }, {"beyond 64 bits"});
}

BOOST_AUTO_TEST_CASE(points_keep_their_order) {
    Handmade out;
    out.fields(4, {1, 1, 0, 0, 1, 2, 7, 3});
    out.fields(4, {1, 2});
    out.u8(2);
    out.u32(1);
    out.fields(2, {2, 7, 3});
    decode::Cursor in = out.cursor();
    for (int version = 1; version <= 2; ++version) {
        const decode::Selection points = read_selection(in);
        BOOST_CHECK(points.kind == decode::Selection::Kind::points);
        BOOST_CHECK(points.boxes == (std::vector<Box>{{{7}, {1}}, {{3}, {1}}}));
    }
}

BOOST_AUTO_TEST_CASE(an_unknown_class_and_endless_nesting_are_unsupported) {
    Handmade unknown;
    unknown.fields(4, {0x1c, 4});
    test::check_throws<UnsupportedError>([&] { (void)read_datatype(unknown.cursor()); },
                                         {"class 12"});
    Handmade nested;
    for (int depth = 0; depth < 8000; ++depth) {
        nested.fields(4, {0x19, 16});
    }
    test::check_throws<UnsupportedError>([&] { (void)read_datatype(nested.cursor()); },
                                         {"nesting"});
}

BOOST_AUTO_TEST_CASE(types_that_need_a_conversion_say_so) {
    const auto check = [](const Handmade& out, const Type& expected) {
        const decode::Datatype stored = read_datatype(out.cursor());
        BOOST_CHECK_EQUAL(native_type(stored), expected);
        BOOST_CHECK(!is_stored_natively(stored, expected));
    };
    Handmade bfloat16;
    bfloat16.fields(4, {0x0f2011, 2, 16U << 16U, 0x07000807, 127});
    check(bfloat16, type_of<float>());
    Handmade narrow;
    narrow.fields(4, {0x0810, 4, 20U << 16U});
    check(narrow, type_of<std::int32_t>());
    Handmade swapped;
    swapped.fields(4, {std::endian::native == std::endian::little ? 0x0110 : 0x10, 2, 16U << 16U});
    check(swapped, type_of<std::uint16_t>());
}

BOOST_AUTO_TEST_CASE(the_cache_keeps_what_is_used_and_drops_the_rest) {
    decode::Cache<int> cache(1000);
    for (int key = 0; key < 100; ++key) {
        cache.add(key, std::make_shared<int>(key), 100);
        BOOST_REQUIRE(cache.find(0) != nullptr);
    }
    BOOST_CHECK(cache.find(99) != nullptr && cache.find(70) == nullptr);
}

BOOST_AUTO_TEST_SUITE_END()
