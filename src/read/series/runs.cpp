#include "read/series/runs.hpp"

#include "base/message.hpp"
#include "hdf5/file.hpp"
#include "hdf5/header.hpp"
#include "hdf5/link_table.hpp"
#include "hdf5/text_attribute.hpp"
#include "read/series/contents.hpp"

#include <algorithm>
#include <array>
#include <ranges>

namespace cistern::series {
namespace {

using MarkWords = std::array<std::uint64_t, 3>;

/// A job that goes on above all iterations looks for marks in so many of them. One that it misses
/// costs the user a needless question, and never a wrong restart.
constexpr std::size_t nearby_iterations = 8;

RunMark mark_of(hid_t group) {
    if (!h5::has_attribute(group, run_attribute)) {
        return {};
    }
    constexpr std::string_view action = "read the attribute";
    const h5::Attribute attribute(
        h5::check(H5Aopen(group, run_attribute, H5P_DEFAULT), action, run_attribute));
    const h5::Space space(h5::check(H5Aget_space(attribute), action, run_attribute));
    MarkWords words{};
    if (std::cmp_not_equal(H5Sget_simple_extent_npoints(space), words.size())) {
        throw FormatError(concat("the attribute ", quote(run_attribute), " is damaged"));
    }
    h5::check(H5Aread(attribute, H5T_NATIVE_UINT64, words.data()), action, run_attribute);
    return {words[0], words[1], words[2] != 0};
}

/// Nothing if the iteration is damaged or gone. \throws IoError
std::optional<RunMark> read_mark(const Catalog& catalog, std::uint64_t id) {
    std::optional<RunMark> mark;
    try {
        visit_iteration(catalog.file(id), id, [&](hid_t group) { mark = mark_of(group); });
    } catch (const FormatError&) {
        return std::nullopt;
    } catch (const NotFoundError&) {
        return std::nullopt;
    }
    return mark;
}

/// No commit fails over another iteration.
RunMark mark_if_readable(const Catalog& catalog, std::uint64_t id) {
    RunMark mark;
    Outcome ignored;
    attempt(ignored, [&] { mark = read_mark(catalog, id).value_or(mark); });
    return mark;
}

/// As one word of a shell's command.
std::string shell_word(const std::string& text) {
    std::string word = "'";
    for (const char character : text) {
        word += character == '\'' ? R"('\'')" : std::string(1, character);
    }
    return word + '\'';
}

}  // namespace

Value to_attribute(const RunMark& mark) {
    return to_value(MarkWords{mark.run, mark.highest, mark.went_back ? 1U : 0U});
}

Runs::Runs(const Catalog& catalog) : catalog_(catalog) {
    for (const std::uint64_t id : catalog.iterations()) {
        if (const std::optional<RunMark> mark = read_mark(catalog, id)) {
            highest_ = id;
            if (mark->run > 0) {
                marks_.emplace(id, *mark);
            }
        }
    }
}

std::vector<std::uint64_t> Runs::written_below(std::uint64_t id) const {
    const auto own = marks_.find(id);
    const std::uint64_t run = own == marks_.end() ? 0 : own->second.run;
    std::vector<std::uint64_t> ids;
    for (const auto& [lower, mark] : marks_) {
        if (mark.went_back && lower < id && id <= mark.highest && run < mark.run) {
            ids.push_back(lower);
        }
    }
    return ids;
}

std::optional<std::string> Runs::conflict(std::uint64_t id) const {
    const std::vector<std::uint64_t> lower = written_below(id);
    if (lower.empty()) {
        return std::nullopt;
    }
    const std::uint64_t newer = std::ranges::max(
        lower, {}, [&](std::uint64_t each) { return std::pair(marks_.at(each).run, each); });
    const Pattern& pattern = catalog_.pattern();
    const std::string command =
        concat("`cistern prune ", shell_word(pattern.directory() / pattern.text()), " --follow ");
    return concat("the series holds two runs: iteration ", newer, " was written after iteration ",
                  id, ". To continue the later run and delete all above it, run ", command, newer,
                  "`. To continue the earlier run and delete what the later one wrote, run ",
                  command, id, '`');
}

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
