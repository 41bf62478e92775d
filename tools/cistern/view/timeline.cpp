#include "view/timeline.hpp"

#include "terminal.hpp"
#include "xdmf/items.hpp"

#include <cistern/error.hpp>

#include <cmath>

namespace cistern::program {
namespace {

using Times = std::map<std::uint64_t, std::optional<description::Time>>;

/// None unless they can order the steps.
std::map<std::uint64_t, double> usable_times(const Times& stated, Remarks& remarks) {
    std::map<std::uint64_t, double> times;
    if (std::ranges::none_of(stated, [](const auto& step) { return step.second.has_value(); })) {
        return times;
    }
    for (const auto& [step, time] : stated) {
        const char* const flaw =
            !time || !std::isfinite(time->value)           ? "has no time"
            : times.empty()                                ? nullptr
            : time->units != stated.begin()->second->units ? "has its time in other units"
            : time->value <= times.rbegin()->second        ? "is no later than the one before"
                                                           : nullptr;
        if (flaw != nullptr) {
            remarks.add("iteration " + std::to_string(step) + ' ' + flaw +
                        ", so the viewer's times are the iterations' numbers");
            return {};
        }
        times[step] = time->value;
    }
    return times;
}

std::string obstacle_in_xdmf(const description::Variable& variable) {
    if (!variable.constant) {
        return is_addressable(variable.path) ? "" : "XDMF cannot spell its name";
    }
    return std::isfinite(description::column_of(variable, {}).constant)
               ? ""
               : "XDMF cannot spell its value";
}

std::vector<Grid> find_grids(const Reader& reader, const description::Iteration& iteration,
                             ViewFormat format, Remarks& remarks) {
    using Kind = description::Note::Kind;
    description::Scene scene =
        scene_of(reader, iteration, [&](const description::Variable& variable) {
            return format == ViewFormat::xdmf ? obstacle_in_xdmf(variable) : "";
        });
    for (const auto& [kind, path, text] : scene.notes) {
        if (kind == Kind::remark) {
            remarks.add(in_quotes(path) + ' ' + text);
        } else if (kind == Kind::left_out) {
            remarks.leave_out(path, text);
        } else {
            remarks.lose(path, text);
        }
    }
    std::erase_if(scene.grids, [&](const Grid& grid) {
        const bool is_foreign = grid.kind == Grid::Kind::amr && format == ViewFormat::xdmf;
        if (is_foreign) {
            remarks.leave_out(grid.name, "XDMF has no adaptive meshes; use `cistern vtkhdf`");
        }
        return is_foreign;
    });
    return std::move(scene.grids);
}

std::filesystem::path base_of(const Run& run, const Snapshot& first) {
    std::string stem = first.file.stem();
    if (!run.is_file()) {
        stem.erase(stem.find_last_not_of("0123456789") + 1);
        stem.erase(stem.find_last_not_of("_-.") + 1);
    }
    return first.file.parent_path() / (stem.empty() ? "series" : stem);
}

}  // namespace

ViewInput find_view_input(const std::vector<std::string>& paths) {
    ViewInput input;
    for (const std::string& path : paths) {
        const Run run = find_run(path);
        // A file that does not open is skipped later, along with any other bad snapshot.
        const bool is_bad = run.is_file() && !failure_to_open({run.name()}).empty();
        std::ranges::move(is_bad ? std::vector<Snapshot>{{run.name()}} : run.snapshots(),
                          std::back_inserter(input.snapshots));
        input.base = input.base.empty() ? base_of(run, input.snapshots.front()) : input.base;
    }
    std::ranges::stable_sort(input.snapshots, {}, &Snapshot::iteration);
    return input;
}

Timeline read_timeline(const std::vector<Snapshot>& snapshots, ViewFormat format,
                       const std::string& path, Remarks& remarks) {
    Timeline timeline;
    Times times;
    Progress progress("Reading");
    timeline.status = for_each_readable(snapshots, [&](std::size_t i) {
        progress.begin_step(i, snapshots.size());
        const Reader reader = snapshots[i].open();
        const std::uint64_t step = snapshots[i].iteration.value_or(i);
        const description::Iteration iteration = describe_with_remarks(reader, "", remarks);
        std::vector<Grid> grids = find_grids(reader, iteration, format, remarks);
        if (grids.empty() && snapshots.size() > 1) {
            remarks.leave_out(snapshots[i].file.string() + ':' + snapshots[i].absolute(""),
                              "it has no mesh and no particles");
        }
        for (Grid& grid : grids) {
            timeline.steps.insert(step);
            times[step] = iteration.time;
            std::vector<Piece>& pieces = timeline.grids[grid.name][step];
            pieces.push_back({&snapshots[i], std::move(grid)});
        }
    });
    if (timeline.grids.empty()) {
        remarks.print();
        throw UsageError(in_quotes(path) + " has no mesh and no particles that " +
                         (format == ViewFormat::xdmf ? "XDMF" : "VTKHDF") + " can describe");
    }
    timeline.times = usable_times(times, remarks);
    return timeline;
}

std::string FlatNames::take(const std::string& name) {
    std::string flat = printable(name);
    std::ranges::replace(flat, '/', '_');
    std::string unique = flat;
    for (std::size_t number = 2; !taken_.insert(unique).second; ++number) {
        unique = flat + '_' + std::to_string(number);
    }
    return unique;
}

}  // namespace cistern::program
