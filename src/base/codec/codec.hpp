/// \file
/// What gzip, zstd, lz4 and LZF have in common.
#pragma once

#include "base/codec/bytes.hpp"

#include <optional>

namespace cistern::codec {

/// One compressed format. An object keeps its working memory from call to call.
class Codec {
public:
    Codec() = default;
    Codec(const Codec&) = delete;
    Codec& operator=(const Codec&) = delete;
    virtual ~Codec() = default;

    /// The room that `compress` and `store` need for any input of this size.
    [[nodiscard]] virtual std::size_t bound(std::size_t size) const = 0;

    /// Returns the stored size. `parameters` are the filter's; `planes` is the number of equal
    /// parts of `in` that are likely to differ in kind, as after a shuffle.
    [[nodiscard]] virtual std::size_t compress(Input in, Output out,
                                               std::span<const unsigned> parameters,
                                               std::size_t planes) = 0;

    /// Wraps `in` in a stream that does not compress it, and returns that stream's size, which
    /// follows from the size of `in` alone.
    [[nodiscard]] virtual std::size_t store(Input in, Output out) const = 0;

    /// Returns the original size, or nothing if `out` is too small for it.
    /// \throws FormatError for a damaged stream.
    [[nodiscard]] virtual std::optional<std::size_t> decompress(Input in, Output out) = 0;
};

[[nodiscard]] std::unique_ptr<Codec> make_gzip();
[[nodiscard]] std::unique_ptr<Codec> make_zstd();
[[nodiscard]] std::unique_ptr<Codec> make_lz4();
[[nodiscard]] std::unique_ptr<Codec> make_lzf();

/// The codec of a filter; null if the filter is none of these.
[[nodiscard]] std::unique_ptr<Codec> make_codec(int filter_id);

}  // namespace cistern::codec
