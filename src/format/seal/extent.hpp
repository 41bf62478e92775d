/// \file
/// What a seal is made of: short stretches of a file, each with a digest of its bytes.
/// `docs/seal.md` is the guide to this directory.
///
/// All addresses in memory count from the start of the file. Those on disk count from the
/// superblock, which `h5jam` moves.
#pragma once

#include "base/file_ranges.hpp"
#include "base/limits.hpp"
#include "format/decode/source.hpp"

struct XXH3_state_s;

namespace cistern::seal {

using format::decode::ByteSpan;

/// The most that one digest covers, and so the least that reading one value costs.
inline constexpr std::uint64_t extent_bytes = 16 * KiB;
/// So many bytes are read or written, and hashed, while they are in the processor's cache.
inline constexpr std::uint64_t batch_bytes = 16 * extent_bytes;

struct Extent : FileRange {
    /// \name Values that no hash has. An extent with one may have any size
    /// \{
    static constexpr std::uint64_t zeros = 0;  ///< Never written.
    /// Still to be read back or, in a table, lost with a damaged page.
    static constexpr std::uint64_t unhashed = 1;
    /// \}

    std::uint64_t digest = unhashed;

    [[nodiscard]] bool is_zeros() const noexcept { return digest == zeros; }
    [[nodiscard]] bool is_hashed() const noexcept { return digest > unhashed; }
    /// Whether these are its bytes or, for zeros, some of them.
    [[nodiscard]] bool matches(ByteSpan bytes) const noexcept;
};

using Extents = std::vector<Extent>;

[[nodiscard]] std::uint64_t digest_of(ByteSpan bytes) noexcept;

/// The same for bytes that come in pieces.
class Digester {
public:
    Digester();

    void add(ByteSpan bytes) noexcept;
    /// Of all that has been added since the last call.
    [[nodiscard]] std::uint64_t finish() noexcept;

private:
    std::unique_ptr<XXH3_state_s, void (*)(XXH3_state_s*)> state_;
};

}  // namespace cistern::seal
