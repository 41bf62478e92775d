/// \file
/// h5py's LZF filter: a chunk is one stream of liblzf, without a header.

#include "base/codec/codec.hpp"

#include <algorithm>
#include <cerrno>
#include <limits>

extern "C" {
#include <lzf.h>
}

namespace cistern::codec {
namespace {

/// The library counts in `unsigned`, which holds any chunk that HDF5 can.
unsigned length(std::size_t size) {
    return static_cast<unsigned>(std::min<std::size_t>(size, std::numeric_limits<unsigned>::max()));
}

class Lzf final : public Codec {
public:
    /// Input that does not shrink grows by one byte in 32.
    [[nodiscard]] std::size_t bound(std::size_t size) const override {
        return size + size / 16 + 64;
    }

    std::size_t compress(Input in, Output out, std::span<const unsigned> /*parameters*/,
                         std::size_t /*planes*/) override {
        return lzf_compress(in.data(), length(in.size()), out.data(), length(out.size()));
    }

    /// Runs of literal bytes, each behind its length less one.
    [[nodiscard]] std::size_t store(Input in, Output out) const override {
        constexpr std::size_t longest_run = 32;
        auto end = out.begin();
        for (std::size_t done = 0; done < in.size(); done += longest_run) {
            const Input run = in.subspan(done, std::min(in.size() - done, longest_run));
            *end = static_cast<std::byte>(run.size() - 1);
            end = std::ranges::copy(run, end + 1).out;
        }
        return static_cast<std::size_t>(end - out.begin());
    }

    std::optional<std::size_t> decompress(Input in, Output out) override {
        if (in.empty()) {
            return 0;
        }
        errno = 0;
        const unsigned size =
            lzf_decompress(in.data(), length(in.size()), out.data(), length(out.size()));
        if (size == 0 && errno != E2BIG) {
            throw_damaged("LZF");
        }
        return size > 0 ? std::optional<std::size_t>(size) : std::nullopt;
    }
};

}  // namespace

std::unique_ptr<Codec> make_lzf() { return std::make_unique<Lzf>(); }

}  // namespace cistern::codec
