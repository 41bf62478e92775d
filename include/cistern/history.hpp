/// \file
/// A table with a row of numbers for each step of a run.
#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <memory>
#include <span>
#include <string_view>

namespace cistern {

namespace history {
class Log;
}

/// From `ParallelDataCollector::history`. Copies add to the same table.
///
/// Rows are buffered. They are written at the first `add` after 2 s, before every commit of the
/// collector, and when that closes. The file holds each column as a dataset of `double` in its
/// root, on the dimension `iteration`.
class History {
public:
    /// One number of a row, such as `{"time", t}`.
    struct Entry {
        template <std::floating_point Real>
        Entry(std::string_view name, Real number) noexcept
            : column(name), value(static_cast<double>(number)) {}

        template <std::integral Integer>
        Entry(std::string_view name, Integer number) noexcept
            : column(name),
              value(static_cast<double>(number)),
              is_exact(value < std::ldexp(1.0, std::numeric_limits<Integer>::digits) &&
                       static_cast<Integer>(value) == number) {}

        std::string_view column;
        double value;
        bool is_exact = true;  ///< False for an integer that no `double` equals, which is an error.
    };

    /// For the library's own use.
    explicit History(std::shared_ptr<history::Log> log) noexcept : log_(std::move(log)) {}

    /// Local, and only the rows of rank 0 count. An `iteration` at or below the last one replaces
    /// the rows from there on, as after a restart. A column that a row lacks holds NaN.
    ///
    /// A bad row or a failed write does not throw here: the collector's next collective call does,
    /// on every rank. \throws UsageError once the collector has been closed.
    void add(std::uint64_t iteration, std::span<const Entry> row);
    void add(std::uint64_t iteration, std::initializer_list<Entry> row) {
        add(iteration, std::span(row));
    }

    /// Local. Stands for an `add` of a bad row, with this text for its `UsageError`. For code that
    /// checks its arguments on top of a `History`, and must not throw on one rank alone.
    void reject(std::string_view reason);

private:
    [[nodiscard]] history::Log& log() const;

    std::shared_ptr<history::Log> log_;
};

}  // namespace cistern
