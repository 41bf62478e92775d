/// \file
/// HDF5's "gzip" filter: a zlib stream (RFC 1950) of deflate blocks (RFC 1951).

#include "base/codec/codec.hpp"
#include "base/codec/noise.hpp"

#include <libdeflate.h>
#ifndef CISTERN_WITHOUT_ISAL
#include <isa-l/igzip_lib.h>
#endif

#include <algorithm>
#include <array>

namespace cistern::codec {
namespace {

constexpr unsigned highest_level = 9;
constexpr std::size_t stored_block_bytes = 65535;
constexpr std::size_t stored_header_bytes = 5;

/// Writes a zlib stream part by part. Every part ends on a byte boundary.
class ZlibStream {
public:
    explicit ZlibStream(Output out) : out_(out) {
        put_big_endian(0x7801, take(2));  // Deflate, a window of 32 KiB, the fastest level.
    }

    [[nodiscard]] Output room() const { return out_.subspan(size_); }

    void store(Input bytes) {
        while (!bytes.empty()) {
            const Input block = bytes.first(std::min(bytes.size(), stored_block_bytes));
            store_block(block, false);
            bytes = bytes.subspan(block.size());
        }
    }

    /// Counts the bytes that have been written into `room()`.
    void advance(std::size_t count) { size_ += count; }

    /// Ends the stream of these `contents`, and returns its size.
    [[nodiscard]] std::size_t finish(Input contents) {
        store_block({}, true);
        put_big_endian(libdeflate_adler32(1, contents.data(), contents.size()), take(4));
        return size_;
    }

private:
    Output take(std::size_t count) {
        size_ += count;
        return out_.subspan(size_ - count, count);
    }

    void store_block(Input block, bool is_last) {
        const Output header = take(stored_header_bytes);
        header[0] = is_last ? std::byte{1} : std::byte{0};
        header[1] = static_cast<std::byte>(block.size());
        header[2] = static_cast<std::byte>(block.size() >> 8U);
        header[3] = ~header[1];
        header[4] = ~header[2];
        std::ranges::copy(block, take(block.size()).begin());
    }

    Output out_;
    std::size_t size_ = 0;
};

#ifdef CISTERN_WITHOUT_ISAL
/// libdeflate then serves level 1 too.
struct FastDeflater {
    static constexpr bool is_available = false;
    [[nodiscard]] static bool deflate(Input /*bytes*/, ZlibStream& /*stream*/) { return false; }
};
#else
class FastDeflater {
public:
    static constexpr bool is_available = true;

    /// Adds nothing, and returns false, unless `bytes` shrink.
    [[nodiscard]] bool deflate(Input bytes, ZlibStream& stream) {
        if (!state_) {
            state_ = std::make_unique<isal_zstream>();
        }
        isal_zstream& state = *state_;
        const Output work = work_.get(ISAL_DEF_LVL2_DEFAULT);
        isal_deflate_stateless_init(&state);
        state.level = 2;  // About as fast as its level 1, and three times as fast as 3.
        state.level_buf = reinterpret_cast<std::uint8_t*>(work.data());
        state.level_buf_size = static_cast<std::uint32_t>(work.size());
        state.flush = FULL_FLUSH;
        // ISA-L only reads its input.
        state.next_in = reinterpret_cast<std::uint8_t*>(const_cast<std::byte*>(bytes.data()));
        state.avail_in = static_cast<std::uint32_t>(bytes.size());
        state.next_out = reinterpret_cast<std::uint8_t*>(stream.room().data());
        state.avail_out = state.avail_in;
        if (isal_deflate_stateless(&state) != COMP_OK) {
            return false;
        }
        stream.advance(state.total_out);
        return true;
    }

private:
    std::unique_ptr<isal_zstream> state_;
    Scratch work_;
};
#endif

class Gzip final : public Codec {
public:
    /// Either library may add a block header to every 2 KiB or so of input.
    [[nodiscard]] std::size_t bound(std::size_t size) const override {
        return size + size / 128 + 64;
    }

    std::size_t compress(Input in, Output out, std::span<const unsigned> parameters,
                         std::size_t planes) override {
        const unsigned level =
            parameters.empty() ? 1 : std::clamp(parameters[0], 1U, highest_level);
        if (level == 1 && FastDeflater::is_available) {
            return compress_planes(in, out, planes);
        }
        auto* const state = compressors_[level].get(
            [&] { return libdeflate_alloc_compressor(static_cast<int>(level)); });
        const std::size_t size =
            libdeflate_zlib_compress(state, in.data(), in.size(), out.data(), out.size());
        return size > 0 ? size : compress_planes(in, out, planes);
    }

    [[nodiscard]] std::size_t store(Input in, Output out) const override {
        ZlibStream stream(out);
        stream.store(in);
        return stream.finish(in);
    }

    std::optional<std::size_t> decompress(Input in, Output out) override {
        std::size_t size = 0;
        const libdeflate_result result =
            libdeflate_zlib_decompress(decompressor_.get(libdeflate_alloc_decompressor), in.data(),
                                       in.size(), out.data(), out.size(), &size);
        if (result == LIBDEFLATE_INSUFFICIENT_SPACE) {
            return std::nullopt;
        }
        if (result != LIBDEFLATE_SUCCESS) {
            throw_damaged("gzip");
        }
        return size;
    }

private:
    /// Each plane gets Huffman codes of its own, and one that is noise is only copied, which
    /// saves its time on reading too.
    std::size_t compress_planes(Input in, Output out, std::size_t planes) {
        const std::size_t parts = in.size() / planes >= noise_sample_bytes ? planes : 1;
        const std::size_t part_bytes = in.size() / parts;
        ZlibStream stream(out);
        for (std::size_t i = 0; i < parts; ++i) {
            const Input rest = in.subspan(i * part_bytes);
            const Input part = i + 1 < parts ? rest.first(part_bytes) : rest;
            if (part.empty() || is_noise(part, stream.room()) || !fast_.deflate(part, stream)) {
                stream.store(part);
            }
        }
        return stream.finish(in);
    }

    FastDeflater fast_;
    std::array<Owned<libdeflate_compressor, libdeflate_free_compressor>, highest_level + 1>
        compressors_;
    Owned<libdeflate_decompressor, libdeflate_free_decompressor> decompressor_;
};

}  // namespace

std::unique_ptr<Codec> make_gzip() { return std::make_unique<Gzip>(); }

}  // namespace cistern::codec
