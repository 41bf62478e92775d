/// \file
/// Telling two runs in one series apart.
///
/// A job that starts over, or goes back, writes below what an earlier one has left. The next
/// restart would take the highest iteration, and so continue the earlier run. Only the user knows
/// whether that is wanted. So such a commit gets a mark, with a number for its run that is higher
/// than those of all iterations above it. Whatever is written later, up to the iteration that was
/// the highest, carries that number on. An iteration with a lower one has not been written since.
#pragma once

#include "read/series/listing.hpp"

#include <cistern/reader.hpp>

#include <map>

namespace cistern::series {

/// `format::run_attribute` holds its three members.
struct RunMark {
    std::uint64_t run = 0;      ///< 0 for an iteration without a mark.
    std::uint64_t highest = 0;  ///< When that run went back.
    bool went_back = false;     ///< This very commit landed below an iteration of another job.
};

[[nodiscard]] Value to_attribute(const RunMark& mark);

/// Of the iteration that `reader` has open. \throws FormatError
[[nodiscard]] RunMark mark_of(const Reader& reader);

/// Nothing if the iteration is damaged or gone. \throws IoError
[[nodiscard]] std::optional<RunMark> read_mark(const Listing& listing, std::uint64_t id);

/// The marks of a whole series.
class Runs {
public:
    /// A damaged iteration has none. \throws IoError if one cannot be read.
    explicit Runs(const Listing& listing);

    /// For a caller that opens the iterations itself, and adds each one's mark if it opens.
    explicit Runs(Pattern pattern) : pattern_(std::move(pattern)) {}
    void add(std::uint64_t id, const std::optional<RunMark>& mark);

    /// The iterations that were committed below `id` since that was written, ascending.
    [[nodiscard]] std::vector<std::uint64_t> written_below(std::uint64_t id) const;

    /// If there are any, says so, and gives a command for each choice.
    [[nodiscard]] std::optional<std::string> conflict(std::uint64_t id) const;

    /// Warns of that for the highest iteration.
    void warn_of_conflict() const;

    /// The highest iteration that opens.
    [[nodiscard]] std::optional<std::uint64_t> highest() const noexcept { return highest_; }
    [[nodiscard]] const std::map<std::uint64_t, RunMark>& marks() const noexcept { return marks_; }

private:
    Pattern pattern_;
    std::map<std::uint64_t, RunMark> marks_;
    std::optional<std::uint64_t> highest_;
};

}  // namespace cistern::series
