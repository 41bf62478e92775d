#include "write/layout/chunking.hpp"

#include "support/support.hpp"

namespace {

/// For a compressed dataset of floats that one rank writes whole.
cistern::Shape compressed_chunk(const cistern::Shape& shape) {
    cistern::layout::Decomposition whole{cistern::layout::Placement::joined, shape,
                                         cistern::layout::BoxList(shape.size()), shape.elements()};
    whole.blocks.push_back(0, cistern::Shape::filled(shape.size(), 0), shape);
    return cistern::layout::choose_chunks(whole, {.element_bytes = 4, .filtered = true});
}

}  // namespace

BOOST_AUTO_TEST_CASE(a_plane_across_any_axis_meets_few_compressed_chunks) {
    for (const cistern::Shape& shape : std::vector<cistern::Shape>{{512, 256, 384},
                                                                   {256, 256, 256},
                                                                   {64, 1024, 1024},
                                                                   {509, 401, 307},
                                                                   {1000, 1000, 1000},
                                                                   {8192, 8191},
                                                                   {3000, 5000}}) {
        const cistern::Shape chunk = compressed_chunk(shape);
        BOOST_TEST_CONTEXT(chunk << " for " << shape) {
            for (std::size_t axis = 0; axis < shape.size(); ++axis) {
                BOOST_TEST(3 * chunk[axis] <= shape[axis]);
            }
            BOOST_TEST(chunk[shape.size() - 1] >= 64U);
            BOOST_TEST(chunk.elements() >= 32U * 1024);
            BOOST_TEST(chunk.elements() <= 128U * 1024);
        }
    }
    BOOST_TEST(compressed_chunk({512, 256, 384}) == cistern::Shape({16, 64, 96}));
}

BOOST_AUTO_TEST_CASE(compressed_chunks_keep_short_rows_whole_and_few_frames) {
    BOOST_TEST(compressed_chunk({10'000'000, 3})[1] == 3U);
    BOOST_TEST(compressed_chunk({300, 300, 300, 3})[3] == 3U);
    BOOST_TEST(compressed_chunk({100'000, 64, 64})[0] <= 128U);
}
