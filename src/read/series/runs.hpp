/// \file
/// Telling two runs in one series apart.
///
/// A job that starts over, or goes back, writes below what an earlier one has left. The next
/// restart would take the highest iteration, and so continue the earlier run. Only the user knows
/// whether that is wanted. So such a commit gets a mark, with a number for its run that is higher
/// than those of all iterations above it. Whatever is written later, up to the iteration that was
/// the highest, carries that number on. An iteration with a lower one has not been written since.
#pragma once

#include "read/series/catalog.hpp"

#include <cistern/data.hpp>

namespace cistern::series {

/// Of an iteration's group. It holds the three members of a `RunMark`.
inline constexpr const char* run_attribute = "cisternRun";

struct RunMark {
    std::uint64_t run = 0;      ///< 0 for an iteration without a mark.
    std::uint64_t highest = 0;  ///< When that run went back.
    bool went_back = false;     ///< This very commit landed below an iteration of another job.
};

[[nodiscard]] Value to_attribute(const RunMark& mark);

/// The marks of a whole series.
class Runs {
public:
    /// A damaged iteration has none. \throws IoError if one cannot be read.
    explicit Runs(const Catalog& catalog);

    /// The iterations that were committed below `id` since that was written, ascending.
    [[nodiscard]] std::vector<std::uint64_t> written_below(std::uint64_t id) const;

    /// If there are any, says so, and gives a command for each choice.
    [[nodiscard]] std::optional<std::string> conflict(std::uint64_t id) const;

    /// The highest iteration that opens.
    [[nodiscard]] std::optional<std::uint64_t> highest() const noexcept { return highest_; }
    [[nodiscard]] const std::map<std::uint64_t, RunMark>& marks() const noexcept { return marks_; }

private:
    const Catalog& catalog_;
    std::map<std::uint64_t, RunMark> marks_;
    std::optional<std::uint64_t> highest_;
};

/// What one collector has done to its series, and so which marks its commits need.
class OwnRun {
public:
    explicit OwnRun(const Catalog& catalog) : catalog_(catalog) {}

    /// For a commit that is about to be made, which `replaces` whatever has that number or else
    /// adds to it. Nothing if the iteration needs no other mark than it has.
    [[nodiscard]] std::optional<RunMark> mark_for(std::uint64_t id, bool replaces);

    void note_commit(std::uint64_t id);
    void note_restore(std::uint64_t id, const Runs& runs);
    [[nodiscard]] bool has_written(std::uint64_t id) const;

private:
    /// Numbers at equal distances, as most jobs write them.
    struct Row {
        std::uint64_t first = 0;
        std::uint64_t last = 0;
        std::uint64_t stride = 0;
    };

    void learn(const RunMark& mark);
    void look_back(std::size_t count);
    [[nodiscard]] std::optional<std::uint64_t> highest_above(std::uint64_t id) const;

    const Catalog& catalog_;
    std::vector<Row> written_;
    std::optional<std::uint64_t> restored_;
    RunMark known_;  ///< The greatest numbers of all marks that have been seen or made.
    std::size_t looked_back_ = 0;
};

}  // namespace cistern::series
