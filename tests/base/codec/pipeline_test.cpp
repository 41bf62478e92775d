/// \file
/// The codecs by themselves: against plain definitions, there and back, and on damaged input.

#include "base/codec/pipeline.hpp"

#include "base/codec/fletcher32.hpp"
#include "base/codec/noise.hpp"
#include "base/codec/samples.hpp"
#include "base/codec/shuffle.hpp"
#include "support/support.hpp"

using namespace cistern;
using namespace cistern::codec;
using test::Bytes;

namespace {

Bytes bytes_of(std::string_view text) {
    const auto bytes = std::as_bytes(std::span(text));
    return {bytes.begin(), bytes.end()};
}

Bytes encoded(const Pipeline& pipeline, const Bytes& chunk) {
    Encoder encoder;
    const Encoded stored = encoder.encode(pipeline, chunk);
    BOOST_REQUIRE_EQUAL(stored.skipped, 0U);
    return {stored.bytes.begin(), stored.bytes.end()};
}

Bytes decoded(const Pipeline& pipeline, const Encoded& stored, std::size_t size) {
    Bytes chunk(size);
    Decoder().decode(pipeline, stored, chunk);
    return chunk;
}

std::uint32_t plain_fletcher32(Bytes bytes) {
    bytes.resize(bytes.size() + bytes.size() % 2);
    std::uint32_t first = 0;
    std::uint32_t second = 0;
    for (std::size_t i = 0; i < bytes.size(); i += 2) {
        first += static_cast<std::uint32_t>(get_big_endian({&bytes[i], 2}));
        first -= first > 65535 ? 65535 : 0;
        second += first;
        second -= second > 65535 ? 65535 : 0;
    }
    return second << 16U | first;
}

}  // namespace

BOOST_AUTO_TEST_CASE(shuffle_matches_its_definition) {
    for (const std::size_t element : {1U, 2U, 3U, 4U, 8U, 12U, 16U, 32U}) {
        for (const std::size_t count : {0U, 1U, 31U, 32U, 33U, 64U, 1001U}) {
            const Bytes in = test::noise(count * element + element / 2);
            Bytes expected = in;
            for (std::size_t i = 0; i < count * element; ++i) {
                expected[i % element * count + i / element] = in[i];
            }
            Bytes out(in.size());
            codec::shuffle(in, out, element);
            BOOST_CHECK_MESSAGE(out == expected, count << " elements of " << element);
            unshuffle(expected, out, element);
            BOOST_CHECK_MESSAGE(out == in, count << " elements of " << element);
        }
    }
}

BOOST_AUTO_TEST_CASE(fletcher32_matches_its_definition) {
    BOOST_CHECK_EQUAL(fletcher32(bytes_of("abcde")), 0x4ff029c7U);
    BOOST_CHECK_EQUAL(fletcher32(Bytes(6, std::byte{0xff})), 0xffffffffU);
    for (const std::size_t size : {0U, 1U, 63U, 64U, 65U, 16384U, 16449U, 100001U}) {
        for (const Bytes& bytes : test::samples(size)) {
            BOOST_CHECK_EQUAL(fletcher32(bytes), plain_fletcher32(bytes));
        }
    }
}

BOOST_AUTO_TEST_CASE(one_encoder_and_decoder_serve_all_chunks) {
    Encoder encoder;
    Decoder decoder;
    for (const std::size_t size : {70001U, 0U, 1U, 100U, 280000U, 8192U}) {
        for (const Bytes& chunk : test::samples(size)) {
            for (const Compression compression : test::compressions) {
                for (const std::size_t element : {1U, 4U, 24U}) {
                    const bool checksum = element == 4;
                    const Pipeline pipeline = make_pipeline(compression, checksum, element);
                    const Encoded stored = encoder.encode(pipeline, chunk);
                    BOOST_CHECK_LE(stored.bytes.size(), size + size / 200 + 32);
                    Bytes back(size, std::byte{7});
                    decoder.decode(pipeline, stored, back);
                    BOOST_CHECK(back == chunk);
                }
            }
        }
    }
}

BOOST_AUTO_TEST_CASE(a_chunk_that_does_not_shrink_passes_every_filter_and_hardly_grows) {
    Encoder encoder;
    for (const Compression compression : test::compressions) {
        for (const std::size_t size : {1U, 16U * 2048U, 300000U}) {
            const Pipeline pipeline = make_pipeline(compression, size > 1, 16);
            const Bytes chunk = test::noise(size);
            const Encoded stored = encoder.encode(pipeline, chunk);
            BOOST_CHECK_EQUAL(stored.skipped, 0U);
            BOOST_CHECK_LE(stored.bytes.size(), size + size / 200 + 32);
            BOOST_CHECK(decoded(pipeline, stored, size) == chunk);
        }
    }
}

BOOST_AUTO_TEST_CASE(store_gives_streams_of_one_size) {
    Encoder encoder;
    for (const int codec : {id::gzip, id::zstd, id::lz4, id::lzf}) {
        const Pipeline pipeline{
            {id::shuffle, true, {8}}, {codec, true, {1}}, {id::fletcher32, false, {}}};
        for (const std::size_t size : {8U, 800U, 1U << 17U, 300000U}) {
            const std::size_t expected = encoder.store(pipeline, Bytes(size)).bytes.size();
            for (const Bytes& chunk : test::samples(size)) {
                const Encoded stored = encoder.store(pipeline, chunk);
                BOOST_CHECK_EQUAL(stored.bytes.size(), expected);
                BOOST_CHECK_EQUAL(stored.skipped, 0U);
                BOOST_CHECK(decoded(pipeline, stored, size) == chunk);
            }
        }
    }
}

BOOST_AUTO_TEST_CASE(zeros_get_a_checksum_like_all_else) {
    Encoder encoder;
    const Encoded stored = encoder.encode(make_pipeline(Compression(), true, 8), Bytes(800));
    BOOST_CHECK_EQUAL(stored.skipped, 0U);
    BOOST_CHECK(std::ranges::equal(stored.bytes, Bytes(804)));
}

BOOST_AUTO_TEST_CASE(a_chunk_that_has_skipped_its_filters_is_read_as_it_is) {
    const Bytes chunk = test::noise(800);
    for (const Compression compression : test::compressions) {
        BOOST_CHECK(decoded(make_pipeline(compression, false, 8), {chunk, 0b11U}, 800) == chunk);
    }
}

BOOST_AUTO_TEST_CASE(noise_is_told_from_what_only_looks_like_it) {
    Bytes spare(1U << 18U);
    for (const std::size_t size : {8192U, 1U << 18U}) {
        const Bytes random = test::noise(size);
        BOOST_CHECK(is_noise(random, spare));
        Bytes seven_bits = random;
        std::ranges::for_each(seven_bits, [](std::byte& byte) { byte >>= 1; });
        BOOST_CHECK(!is_noise(seven_bits, spare));
    }
    for (const std::size_t period : {256U, 1000U, 5000U, 30000U}) {
        BOOST_CHECK(!is_noise(test::repeated(spare.size(), period), spare));
    }
}

BOOST_AUTO_TEST_CASE(filters_run_in_any_order) {
    const Bytes chunk = test::field(40000);
    Pipeline pipeline = make_pipeline(Compression::gzip(), true, 4);
    const auto by_id = [](const Filter& left, const Filter& right) { return left.id < right.id; };
    std::ranges::sort(pipeline, by_id);
    do {
        BOOST_CHECK(decoded(pipeline, {encoded(pipeline, chunk)}, chunk.size()) == chunk);
    } while (std::ranges::next_permutation(pipeline, by_id).found);
}

BOOST_AUTO_TEST_CASE(other_pipelines_are_refused) {
    const Filter gzip{id::gzip, true, {1}};
    const std::vector<Pipeline> others{{{307, true, {}}},
                                       {gzip, gzip},
                                       {{id::shuffle, true, {}}},
                                       {{id::shuffle, true, {0}}},
                                       Pipeline(33, {id::fletcher32, false, {}})};
    const Bytes chunk(8);
    for (const Pipeline& pipeline : others) {
        BOOST_CHECK(!is_supported(pipeline));
        test::check_throws<MissingFilterError>([&] { decoded(pipeline, {chunk}, 8); });
        test::check_throws<MissingFilterError>([&] { encoded(pipeline, chunk); });
    }
    BOOST_CHECK_EQUAL(filter_name(307), "bzip2");
    BOOST_CHECK_EQUAL(filter_name(id::zstd), "zstd");
    BOOST_CHECK_EQUAL(filter_name(40000), "");
}

BOOST_AUTO_TEST_CASE(a_chunk_of_another_size_is_an_error) {
    for (const Compression compression : test::compressions) {
        const Pipeline pipeline = make_pipeline(compression, false, 4);
        const Bytes stored = encoded(pipeline, Bytes(100000));
        test::check_throws<FormatError>([&] { decoded(pipeline, {stored}, 400); },
                                        {"expected 400 bytes, found more"});
        test::check_throws<FormatError>([&] { decoded(pipeline, {stored}, 100004); },
                                        {"expected 100004 bytes, found 100000"});
        test::check_throws<FormatError>([&] { decoded(pipeline, {stored, 0b11}, 100000); });
    }
}

BOOST_AUTO_TEST_CASE(every_truncation_is_an_error) {
    const Bytes chunk = test::repeated(2000, 200);
    for (const Compression compression : test::compressions) {
        const Pipeline pipeline = make_pipeline(compression, false, 4);
        for (Bytes stored = encoded(pipeline, chunk); !stored.empty();) {
            stored.pop_back();
            BOOST_CHECK_THROW(decoded(pipeline, {stored}, chunk.size()), FormatError);
        }
    }
}

BOOST_AUTO_TEST_CASE(a_checksum_catches_every_flipped_bit) {
    const Bytes chunk = test::repeated(400, 40);
    for (const Compression compression : {Compression::none(), Compression::lz4()}) {
        const Pipeline pipeline = make_pipeline(compression, true, 4);
        const Bytes stored = encoded(pipeline, chunk);
        for (std::size_t bit = 0; bit < 8 * stored.size(); ++bit) {
            Bytes damaged = stored;
            damaged[bit / 8] ^= std::byte{1} << bit % 8;
            test::check_throws<FormatError>([&] { decoded(pipeline, {damaged}, chunk.size()); },
                                            {"checksum"});
        }
    }
}

BOOST_AUTO_TEST_CASE(lz4_reads_several_blocks_and_refuses_absurd_sizes) {
    using namespace std::string_view_literals;
    const Pipeline pipeline{{id::lz4, true, {0}}};
    const Bytes two_blocks = bytes_of("\0\0\0\0\0\0\0\5\0\0\0\3\0\0\0\3xyz\0\0\0\3\x20uv"sv);
    BOOST_CHECK(decoded(pipeline, {two_blocks}, 5) == bytes_of("xyzuv"));

    for (const auto stored :
         {"\x7f\0\0\0\0\0\0\5\0\0\0\5\0\0\0\5vwxyz"sv, "\0\0\0\0\0\0\0\5\0\0\0\0\0\0\0\0\0\0\0\0"sv,
          "\0\0\0\0\0\0\0\5\0\0\0\5\xff\xff\xff\xffvwxyz"sv}) {
        const Bytes damaged = bytes_of(stored);
        BOOST_CHECK_THROW(decoded(pipeline, {damaged}, 5), FormatError);
    }
}
