/// \file
/// The journal's bytes. While a file is changed in place it looks like this:
///
///     committed bytes | new bytes | zeros | records | zeros | trailer
///
/// A record is an address, a size, the committed bytes of that range, and a checksum. The trailer
/// ends the file and says where the records start. HDF5 ignores all that lies past the end that
/// the superblock states.
#pragma once

#include "base/file_ranges.hpp"
#include "base/limits.hpp"
#include "base/sys/file.hpp"
#include "format/journal/words.hpp"

#include <functional>

namespace cistern::journal {

struct Trailer {
    static constexpr std::size_t bytes = 6 * word_bytes;
    /// So that it lies within one sector, and is written whole or not at all.
    static constexpr std::size_t alignment = 64;

    std::uint64_t address = 0;         ///< Its own.
    std::uint64_t token = 0;           ///< Random. It tells this change's records from any other's.
    std::uint64_t committed_size = 0;  ///< Of the file, before the change.
    std::uint64_t records = 0;         ///< The address of the first.
    /// So many bytes of records are on disk, and their ranges may have been overwritten.
    std::uint64_t needed_bytes = 0;
    /// Whether the records count only while the file is barred. Those of version 1.1.0 always do.
    bool bars_file = true;

    friend bool operator==(const Trailer&, const Trailer&) = default;
};

void write_trailer(const sys::File& file, const Trailer& trailer);

/// The trailer of a file of this size, if it has one.
[[nodiscard]] std::optional<Trailer> read_trailer(const sys::File& file, std::uint64_t file_size);

/// The most committed bytes in one record, and what a record takes beside them.
inline constexpr std::uint64_t most_record_bytes = 1 * MiB;
inline constexpr std::uint64_t record_overhead_bytes = 3 * word_bytes;

/// Reads `range` from the file, and appends its record to `records`.
void append_record(std::vector<std::byte>& records, const sys::File& file, FileRange range,
                   std::uint64_t token);

struct Record {
    std::uint64_t address = 0;         ///< Where the bytes belong.
    std::uint64_t saved_at = 0;        ///< Where the journal has them.
    std::span<const std::byte> bytes;  ///< Valid during the visit.
};

/// Visits the records up to the first that is not whole. The ranges of that one and of any later
/// ones have not been overwritten yet. \throws FormatError if the trailer says that they may be.
void for_each_record(const sys::File& file, const Trailer& trailer,
                     const std::function<void(const Record&)>& visit);

[[noreturn]] void refuse_lost_journal(const sys::File& file);

[[nodiscard]] bool has_records(const sys::File& file, const Trailer& trailer);

}  // namespace cistern::journal
