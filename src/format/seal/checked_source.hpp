/// \file
/// The decoder's way through a seal.
#pragma once

#include "format/seal/trailer.hpp"

namespace cistern::seal {

/// What a reader takes without the seal's word for it.
enum class Trust : std::uint8_t {
    /// But where the seal has lost its digests, it is as with `checksums`.
    nothing,
    /// A structure that has a checksum of its own, so that a damaged neighbour does not hide it.
    /// That checksum does not tell it from a like structure that has been copied over it.
    checksums,
    everything,  ///< The seal is not looked at.
};

/// Whether the structure that starts with these bytes ends with a checksum.
[[nodiscard]] bool has_own_checksum(ByteSpan start) noexcept;

/// Gives the bytes of `file`, which has the seal, once their extents have been checked.
class CheckedSource final : public format::decode::Source {
public:
    CheckedSource(std::shared_ptr<const format::decode::Source> file, Seal seal, Trust trust)
        : file_(std::move(file)), seal_(std::move(seal)), trust_(trust) {}

    [[nodiscard]] std::uint64_t size() const noexcept override { return file_->size(); }
    [[nodiscard]] format::decode::Piece load(std::uint64_t position,
                                             std::size_t count) const override;

private:
    [[nodiscard]] format::decode::Piece load_checked(FileRange range) const;
    [[nodiscard]] format::decode::Piece load_part(const Extent& extent, FileRange part) const;

    std::shared_ptr<const format::decode::Source> file_;
    Seal seal_;
    Trust trust_;
    mutable format::decode::Cache<std::uint64_t> extents_{16 * MiB};  ///< Sound ones, by address.
};

}  // namespace cistern::seal
