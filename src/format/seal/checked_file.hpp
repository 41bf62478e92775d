/// \file
/// Reading a file through its seal: no byte reaches the caller unless its extent has been checked.
#pragma once

#include "base/sys/file.hpp"
#include "format/seal/table.hpp"

namespace cistern::seal {

/// For values. It is cheap to make, and any thread may use it.
class CheckedFile {
public:
    /// Without a table, it checks nothing.
    CheckedFile(const sys::File& file, const Table* table) noexcept : file_(file), table_(table) {}

    /// \name As for a `sys::File`
    /// \throws FormatError for damage, after which the destination holds nothing of use.
    /// \{
    void read(std::uint64_t address, std::span<std::byte> bytes) const;
    void read(std::uint64_t address, std::span<iovec> pieces) const;
    /// \}

    /// Whether all of an extent is as it was sealed. Only for zeros may it be a part of one.
    [[nodiscard]] bool is_sound(const Extent& extent) const;

    /// The parts of `ranges` that are damaged or have no digest. It reads them on `threads`
    /// threads.
    [[nodiscard]] FileRanges find_damage(std::span<const FileRange> ranges,
                                         std::size_t threads) const;

private:
    [[nodiscard]] ByteSpan whole(const Extent& extent) const;
    void read_batch(std::span<const Extent> extents, std::span<const iovec> pieces) const;

    const sys::File& file_;
    const Table* table_;
};

}  // namespace cistern::seal
