/// \file
/// Sets of byte ranges of a file.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

namespace cistern {

struct FileRange {
    std::uint64_t address = 0;
    std::uint64_t size = 0;

    [[nodiscard]] std::uint64_t end() const noexcept { return address + size; }
};

/// Ranges that overlap or touch are kept as one. Each call takes logarithmic time for each range
/// that it meets.
class FileRanges {
public:
    void add(FileRange range);
    void remove(FileRange range);

    /// All of them, ascending.
    [[nodiscard]] std::vector<FileRange> list() const;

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
