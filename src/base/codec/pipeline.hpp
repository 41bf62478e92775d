/// \file
/// The filters of a dataset, and running a chunk through them: bytes to bytes, without HDF5.
#pragma once

#include "base/storage.hpp"

#include <cistern/dataset_options.hpp>

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace cistern::codec {

/// Filter numbers, as registered with The HDF Group.
namespace id {
inline constexpr int gzip = 1;
inline constexpr int shuffle = 2;
inline constexpr int fletcher32 = 3;
inline constexpr int lzf = 32000;
inline constexpr int lz4 = 32004;
inline constexpr int zstd = 32015;
}  // namespace id

/// The bits of a chunk's filter mask.
inline constexpr std::size_t max_filters = 32;

/// Shuffle, codec and checksum, as far as they are asked for.
[[nodiscard]] Pipeline make_pipeline(Compression compression, bool checksum,
                                     std::size_t element_bytes);

/// Whether `Encoder` and `Decoder` know every filter, and at most one of them compresses.
[[nodiscard]] bool is_supported(const Pipeline& pipeline);

/// Whether any filter is more than a checksum.
[[nodiscard]] bool compresses(const Pipeline& pipeline);

/// The usual name of a well-known filter; otherwise empty.
[[nodiscard]] std::string filter_name(int filter_id);

struct Encoded {
    std::span<const std::byte> bytes;  ///< Valid until the next call, and while the input is.
    std::uint32_t skipped = 0;         ///< HDF5's filter mask: bit k for filter k.
};

/// Keeps its buffers and codec states from one chunk to the next.
///
/// A chunk passes the shuffle and the codec even if it does not shrink, since some readers, such as
/// jHDF, ignore the filter mask.
class Encoder {
public:
    Encoder();
    Encoder(const Encoder&) = delete;
    Encoder& operator=(const Encoder&) = delete;
    ~Encoder();

    [[nodiscard]] Encoded encode(const Pipeline& pipeline, std::span<const std::byte> chunk);

    /// The codec only wraps the bytes, so that its streams all have one size.
    [[nodiscard]] Encoded store(const Pipeline& pipeline, std::span<const std::byte> chunk);

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// Keeps its buffers and codec states from one chunk to the next.
class Decoder {
public:
    Decoder();
    Decoder(const Decoder&) = delete;
    Decoder& operator=(const Decoder&) = delete;
    ~Decoder();

    /// Fills `chunk` exactly, with memory in proportion to its size whatever `stored` claims.
    /// \throws FormatError for a wrong checksum, a damaged stream, or another size.
    void decode(const Pipeline& pipeline, const Encoded& stored, std::span<std::byte> chunk);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace cistern::codec
