/// \file
/// HDF5's Zstandard filter: one frame that states its content size.

#include "base/codec/codec.hpp"

#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>

namespace cistern::codec {
namespace {

class Zstd final : public Codec {
public:
    [[nodiscard]] std::size_t bound(std::size_t size) const override {
        return ZSTD_compressBound(size);
    }

    std::size_t compress(Input in, Output out, std::span<const unsigned> parameters,
                         std::size_t /*planes*/) override {
        const int level =
            parameters.empty() ? ZSTD_CLEVEL_DEFAULT : static_cast<int>(parameters[0]);
        const std::size_t size = ZSTD_compressCCtx(compressor_.get(ZSTD_createCCtx), out.data(),
                                                   out.size(), in.data(), in.size(), level);
        if (ZSTD_isError(size) != 0) {
            throw IoError(std::string("cannot compress with zstd: ") + ZSTD_getErrorName(size));
        }
        return size;
    }

    /// A frame of raw blocks (RFC 8878). The library has no level that never compresses.
    [[nodiscard]] std::size_t store(Input in, Output out) const override {
        constexpr std::uint64_t size_has_4_bytes = 0x80;
        constexpr std::uint64_t window_of_one_block = (ZSTD_BLOCKSIZELOG_MAX - 10) << 3;
        auto end = out.begin();
        const auto put_little_endian = [&](std::uint64_t value, int bytes) {
            for (; bytes > 0; --bytes, value >>= 8U) {
                *end++ = static_cast<std::byte>(value);
            }
        };
        put_little_endian(ZSTD_MAGICNUMBER, 4);
        put_little_endian(size_has_4_bytes, 1);
        put_little_endian(window_of_one_block, 1);
        put_little_endian(in.size(), 4);
        do {
            const Input block = in.first(std::min<std::size_t>(in.size(), ZSTD_BLOCKSIZE_MAX));
            in = in.subspan(block.size());
            put_little_endian(block.size() << 3U | (in.empty() ? 1U : 0U), 3);  // 1 for the last.
            end = std::ranges::copy(block, end).out;
        } while (!in.empty());
        return static_cast<std::size_t>(end - out.begin());
    }

    /// Decoding in one call needs no window buffer, whatever size the frame asks for.
    std::optional<std::size_t> decompress(Input in, Output out) override {
        const std::size_t size = ZSTD_decompressDCtx(decompressor_.get(ZSTD_createDCtx), out.data(),
                                                     out.size(), in.data(), in.size());
        if (ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall) {
            return std::nullopt;
        }
        if (ZSTD_isError(size) != 0) {
            throw_damaged("zstd");
        }
        return size;
    }

private:
    Owned<ZSTD_CCtx, ZSTD_freeCCtx> compressor_;
    Owned<ZSTD_DCtx, ZSTD_freeDCtx> decompressor_;
};

}  // namespace

std::unique_ptr<Codec> make_zstd() { return std::make_unique<Zstd>(); }

}  // namespace cistern::codec
