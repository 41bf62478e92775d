/// \file
/// Whether a file is sealed, and where its table starts.
///
/// A trailer says so, at the end that the superblock states, where HDF5 does not look. libhdf5
/// marks the superblock when it opens a file for writing, and cuts the trailer off when it flushes.
/// So a file that another program edits is simply unsealed, and never looks damaged.
#pragma once

#include "format/decode/superblock.hpp"
#include "format/seal/table.hpp"

namespace cistern::seal {

inline constexpr std::uint64_t trailer_bytes = 48;

enum class State : std::uint8_t {
    unsealed,
    cut_off,         ///< It had a seal, which a change has removed.
    open_elsewhere,  ///< It had one, and another program has or had it open for writing.
    sealed,
};

struct Seal {
    State state = State::unsealed;
    format::decode::Superblock superblock = {};
    std::shared_ptr<const Table> table = {};  ///< Null unless it is sealed.

    /// The table covers neither the superblock, which has been checked, nor a user block.
    [[nodiscard]] std::uint64_t start() const noexcept {
        return superblock.position + superblock.size;
    }
    [[nodiscard]] std::uint64_t end() const noexcept {
        return superblock.position + superblock.end;
    }
};

/// `file` gives the bytes of the last commit as they are.
/// \throws FormatError if the superblock or the trailer is damaged; UnsupportedError
[[nodiscard]] Seal find_seal(const std::shared_ptr<const format::decode::Source>& file);

/// Whether `bytes` are a sound trailer for a file whose superblock states this `end`.
[[nodiscard]] bool is_trailer(ByteSpan bytes, std::uint64_t end) noexcept;

/// For a file whose superblock lies at `base`, has these bytes, and states this `end`.
[[nodiscard]] std::vector<std::byte> encode_trailer(const Extent& root, std::uint64_t base,
                                                    ByteSpan superblock, std::uint64_t end);

}  // namespace cistern::seal
