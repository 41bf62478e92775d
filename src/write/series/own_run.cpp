#include "write/series/own_run.hpp"

#include "read/series/contents.hpp"

#include <algorithm>

namespace cistern::series {
namespace {

/// A job that goes on above all iterations looks for marks in so many of them. One that it misses
/// costs the user a needless question, and never a wrong restart.
constexpr std::size_t nearby_iterations = 8;

/// No commit fails over another iteration.
RunMark mark_if_readable(const Catalog& catalog, std::uint64_t id) {
    RunMark mark;
    Outcome ignored;
    attempt(ignored, [&] { mark = read_mark(catalog, id).value_or(mark); });
    return mark;
}

}  // namespace

void OwnRun::learn(const RunMark& mark) {
    known_.run = std::max(known_.run, mark.run);
    known_.highest = std::max(known_.highest, mark.highest);
}

void OwnRun::look_back(std::size_t count) {
    if (count > looked_back_) {
        const std::vector<std::uint64_t> ids = catalog_.iterations();
        for (std::size_t back = 1; back <= std::min(count, ids.size()); ++back) {
            learn(mark_if_readable(catalog_, ids[ids.size() - back]));
        }
        looked_back_ = count;
    }
}

/// Files of other series do not count.
std::optional<std::uint64_t> OwnRun::highest_above(std::uint64_t id) const {
    const auto counts = [&](std::uint64_t other) {
        bool is_iteration = true;
        Outcome ignored;
        attempt(ignored, [&] {
            is_iteration = catalog_.pattern().is_one_file() || has_written(other) ||
                           contents_of(catalog_.file(other), other) == Contents::iteration;
        });
        return is_iteration;
    };
    const std::optional<std::uint64_t> highest = catalog_.ledger().highest();
    if (highest <= id || counts(*highest)) {
        return highest > id ? highest : std::nullopt;
    }
    const std::vector<std::uint64_t> ids = catalog_.iterations();
    const auto found = std::find_if(
        ids.rbegin(), ids.rend(), [&](std::uint64_t other) { return other > id && counts(other); });
    return found == ids.rend() ? std::nullopt : std::optional(*found);
}

std::optional<RunMark> OwnRun::mark_for(std::uint64_t id, bool replaces) {
    const std::optional<std::uint64_t> highest = catalog_.ledger().highest();
    if (highest && !has_written(*highest)) {
        look_back(replaces && id <= *highest ? SIZE_MAX : nearby_iterations);
    }
    const std::optional<std::uint64_t> above = replaces ? highest_above(id) : std::nullopt;
    if (above && !has_written(*above) && above != restored_) {
        const RunMark theirs = mark_if_readable(catalog_, *above);
        learn(theirs);
        if (!known_.went_back || theirs.run == known_.run) {
            ++known_.run;
        }
        known_ = {known_.run, std::max(known_.highest, *above), true};
        return RunMark{known_.run, *above, true};
    }
    const bool needs_mark = known_.run > 0 && id <= known_.highest;
    if (!needs_mark || (!replaces && mark_if_readable(catalog_, id).went_back)) {
        return std::nullopt;
    }
    return RunMark{known_.run, known_.highest, false};
}

void OwnRun::note_commit(std::uint64_t id) {
    Row* const row = written_.empty() ? nullptr : &written_.back();
    if (row != nullptr && id > row->last && (row->stride == 0 || id - row->last == row->stride)) {
        *row = {row->first, id, id - row->last};
    } else if (!has_written(id)) {
        written_.push_back({id, id, 0});
    }
}

void OwnRun::note_restore(std::uint64_t id, const Runs& runs) {
    restored_ = id;
    for (const auto& entry : runs.marks()) {
        learn(entry.second);
    }
    looked_back_ = SIZE_MAX;
}

bool OwnRun::has_written(std::uint64_t id) const {
    return std::any_of(written_.rbegin(), written_.rend(), [&](const Row& row) {
        return row.first <= id && id <= row.last &&
               (row.stride == 0 || (id - row.first) % row.stride == 0);
    });
}

}  // namespace cistern::series
