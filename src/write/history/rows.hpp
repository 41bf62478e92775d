/// \file
/// The rows of a history that have yet to be written, kept by column.
#pragma once

#include <cistern/history.hpp>

#include <map>
#include <string>
#include <vector>

namespace cistern::history {

class Rows {
public:
    struct Column {
        std::string name;
        std::vector<double> values = {};  ///< Up to the last row that has one. NaN fills the gaps.
        std::uint64_t last_call = 0;      ///< The last `add` that has named it.
    };

    /// Drops the rows from `iteration` on, and adds one.
    /// \throws UsageError for a bad row, which changes nothing.
    void add(std::uint64_t iteration, std::span<const History::Entry> row);
    void clear() noexcept { keep(0); }

    /// Ascending.
    [[nodiscard]] const std::vector<std::int64_t>& iterations() const noexcept {
        return iterations_;
    }
    /// All that have ever been named, even if these rows have no value of theirs.
    [[nodiscard]] const std::vector<Column>& columns() const noexcept { return columns_; }
    [[nodiscard]] bool empty() const noexcept { return iterations_.empty(); }
    /// At most.
    [[nodiscard]] std::size_t bytes() const noexcept {
        return iterations_.size() * (1 + columns_.size()) * sizeof(double);
    }

private:
    /// Checks a row, and puts the numbers of its columns into `places_`.
    void place(std::span<const History::Entry> row);
    /// Adds the column if it is new.
    [[nodiscard]] std::size_t number_of(std::string_view name);
    void keep(std::size_t rows) noexcept;

    std::vector<std::int64_t> iterations_;
    std::vector<Column> columns_;
    std::map<std::string, std::size_t, std::less<>> numbers_;
    std::vector<std::size_t> places_;  ///< Of the last row's entries. The next is likely the same.
    std::uint64_t calls_ = 0;
};

}  // namespace cistern::history
