#include "write/history/rows.hpp"

#include "base/message.hpp"
#include "base/path.hpp"
#include "read/history.hpp"

#include <cistern/error.hpp>

#include <algorithm>

namespace cistern::history {
namespace {

/// Each is a dataset, which every write has to open.
constexpr std::size_t most_columns = 4096;
constexpr double missing = std::numeric_limits<double>::quiet_NaN();

void check_column_name(std::string_view name) {
    if (name == reader::history_axis) {
        throw UsageError(concat("the name ", quote(name), " is that of the rows' own numbers"));
    }
    if (name.find('/') != std::string_view::npos || normal_path(name).empty()) {
        throw UsageError(
            concat("expected a column's name without slashes, received ", quote(name)));
    }
}

}  // namespace

void Rows::add(std::uint64_t iteration, std::span<const History::Entry> row) {
    const auto number = static_cast<std::int64_t>(iteration);
    if (number < 0) {
        throw UsageError(concat("expected an iteration from 0 and below 2^63, received ", number));
    }
    place(row);
    if (!empty() && number <= iterations_.back()) {
        keep(static_cast<std::size_t>(std::ranges::lower_bound(iterations_, number) -
                                      iterations_.begin()));
    }
    const std::size_t before = iterations_.size();
    try {
        for (std::size_t index = 0; index < row.size(); ++index) {
            std::vector<double>& values = columns_[places_[index]].values;
            values.resize(before, missing);
            values.push_back(row[index].value);
        }
        iterations_.push_back(number);
    } catch (const std::bad_alloc&) {
        keep(before);
        throw;
    }
}

void Rows::place(std::span<const History::Entry> row) {
    ++calls_;
    places_.resize(row.size());
    for (std::size_t index = 0; index < row.size(); ++index) {
        const std::string_view name = row[index].column;
        std::size_t& number = places_[index];
        if (number >= columns_.size() || columns_[number].name != name) {
            number = number_of(name);
        }
        if (std::exchange(columns_[number].last_call, calls_) == calls_) {
            throw UsageError(concat("the column ", quote(name), " is given twice"));
        }
        if (!row[index].is_exact) {
            throw UsageError(concat("the integer for ", quote(name), " does not fit float64; ",
                                    "give it as a floating-point number to have it rounded"));
        }
    }
}

std::size_t Rows::number_of(std::string_view name) {
    if (const auto known = numbers_.find(name); known != numbers_.end()) {
        return known->second;
    }
    check_column_name(name);
    if (columns_.size() == most_columns) {
        throw UsageError(
            concat("expected at most ", most_columns, " columns, received also ", quote(name)));
    }
    columns_.push_back({std::string(name)});
    return numbers_.emplace(name, columns_.size() - 1).first->second;
}

void Rows::keep(std::size_t rows) noexcept {
    iterations_.resize(rows);
    for (Column& column : columns_) {
        column.values.resize(std::min(rows, column.values.size()));
    }
}

}  // namespace cistern::history
