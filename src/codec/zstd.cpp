/// \file
/// HDF5's Zstandard filter: one frame that states its content size.

#include "codec/codec.hpp"

#include <zstd.h>
#include <zstd_errors.h>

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
