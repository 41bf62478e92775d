/// \file
/// Sets of byte ranges of a file.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace cistern {

struct FileRange {
    std::uint64_t address = 0;
    std::uint64_t size = 0;

    [[nodiscard]] std::uint64_t end() const noexcept { return address + size; }
};

/// All that a file may ever hold from `address` on.
[[nodiscard]] constexpr FileRange range_from(std::uint64_t address) noexcept {
    return {address, ~address};
}

/// \pre They share a byte.
[[nodiscard]] inline FileRange overlap_of(FileRange one, FileRange other) noexcept {
    const std::uint64_t address = std::max(one.address, other.address);
    return {address, std::min(one.end(), other.end()) - address};
}

/// The parts of `ranges` that make up one of `count` even shares of their bytes. The last shares
/// are empty if each would have less than `least_bytes`.
[[nodiscard]] std::vector<FileRange> even_share(std::span<const FileRange> ranges,
                                                std::size_t index, std::size_t count,
                                                std::uint64_t least_bytes);

/// \name For sending them to other ranks
/// \{
[[nodiscard]] std::string pack_ranges(std::span<const FileRange> ranges);
[[nodiscard]] std::vector<FileRange> unpack_ranges(std::string_view packed);
/// \}

/// Ranges that overlap or touch are kept as one. Each call takes logarithmic time for each range
/// that it meets.
class FileRanges {
public:
    void add(FileRange range);
    void remove(FileRange range);

    [[nodiscard]] bool empty() const noexcept { return ends_.empty(); }

    /// All of them, ascending.
    [[nodiscard]] std::vector<FileRange> list() const;

    /// Whether a byte of `range` is in the set.
    [[nodiscard]] bool meets(FileRange range) const;

    /// The parts of `range` that are in the set, ascending.
    [[nodiscard]] std::vector<FileRange> within(FileRange range) const;

    /// The parts of `range` that are not in the set, ascending.
    [[nodiscard]] std::vector<FileRange> missing(FileRange range) const;

    /// The smallest range of at least `size` bytes; of several such, the first.
    [[nodiscard]] std::optional<FileRange> best_fit(std::uint64_t size) const;

private:
    using Ends = std::map<std::uint64_t, std::uint64_t>;

    /// The first range that ends after `address`.
    [[nodiscard]] Ends::const_iterator first_after(std::uint64_t address) const;
    void insert(std::uint64_t address, std::uint64_t end);
    Ends::const_iterator erase(Ends::const_iterator range);

    Ends ends_;                                                ///< By address.
    std::set<std::pair<std::uint64_t, std::uint64_t>> sizes_;  ///< Each with its address.
};

}  // namespace cistern
