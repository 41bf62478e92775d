#include "plot/over_time.hpp"

#include "conventions/description/attributes.hpp"
#include "plot/labels.hpp"
#include "plot/line.hpp"
#include "terminal.hpp"

#include <cistern/error.hpp>

#include <ranges>

namespace cistern::program {
namespace {

/// A number in one iteration.
struct Sample {
    double value = NAN;
    std::string label;       ///< Its name and its units.
    std::string place = {};  ///< In words, if it is one element of many.
};

/// The coordinates of the one element of a slice, as in `y = 2 m, x = 0.5 m`.
std::string place_of(const Source& source) {
    std::string text;
    for (std::size_t axis = 0; axis < source.info.shape.size(); ++axis) {
        const description::Axis& line = source.variable().axes[axis];
        const std::uint64_t index = source.slice.box.offset[axis];
        if (source.is_located(axis)) {
            text.append(", ").append(line.name).append(" = ");
            text.append(number_text(source.coordinates(axis, index, 1).front()));
            text.append(line.units.empty() ? "" : ' ' + line.units);
        }
    }
    return ", element [" + slice_text(source.slice, source.info.shape) + ']' + text;
}

class Probe {
public:
    explicit Probe(const Snapshot& snapshot) : snapshot_(snapshot), reader_(snapshot.open()) {}

    [[nodiscard]] bool has(const std::string& name) const {
        return reader_.contains(name) || attribute(name).has_value();
    }

    /// Nothing if the iteration lacks it, or the command picks more than one number.
    [[nodiscard]] std::optional<Sample> take(const Plot& command) const {
        const std::string name = normal_name(command.name);
        if (!reader_.contains(name)) {
            const std::optional<double> value = attribute(name);
            return value ? std::optional(Sample{*value, leaf_of(name)}) : std::nullopt;
        }
        if (description::describe(reader_, name).find(name) == nullptr) {
            return std::nullopt;  // A group.
        }
        const Source source = open_source({snapshot_, reader_, name}, command);
        const bool is_single = source.info.shape.elements() == 1;
        if (!is_single && !source.slice.axes.empty()) {
            return std::nullopt;
        }
        return Sample{source.read(source.slice.box).front(), value_label(source),
                      is_single ? "" : place_of(source)};
    }

    [[nodiscard]] std::optional<description::Time> time() const {
        return description::time_of(reader_);
    }

private:
    /// `group/name` stands for the attribute `name` of that group.
    [[nodiscard]] std::optional<double> attribute(const std::string& name) const {
        const std::string owner = parent_of(name);
        if (!reader_.contains(owner) || !has_attribute(reader_, owner, leaf_of(name))) {
            return std::nullopt;
        }
        const description::Attributes one{{"", reader_.attribute<Value>(owner, leaf_of(name))}};
        return description::number_of(one, "");
    }

    const Snapshot& snapshot_;
    Reader reader_;
};

/// The horizontal axis: what `--against` names, or else the time.
std::optional<Sample> abscissa_in(const Probe& probe, const Plot& command) {
    if (command.against.empty() || command.against == "time") {
        const std::optional<description::Time> time = probe.time();
        return time ? std::optional(Sample{time->value, with_unit("time", time->units)})
                    : std::nullopt;
    }
    Plot other;
    other.name = command.against;
    return probe.take(other);
}

/// That of the newest iteration that opens and has the name.
std::optional<Sample> newest_sample(const Run& run, const Plot& command) {
    const std::vector<std::uint64_t> iterations = run.iterations();
    for (const std::uint64_t id : iterations | std::views::reverse) {
        if (const Snapshot snapshot = run.at(id); failure_to_open(snapshot).empty()) {
            if (const Probe probe(snapshot); probe.has(normal_name(command.name))) {
                return probe.take(command);
            }
        }
    }
    return std::nullopt;
}

struct Reading {
    double iteration;
    Sample sample;
    std::optional<Sample> abscissa;
};

}  // namespace

std::optional<std::string> plot_over_time(const Run& run, const Plot& command, Status& status) {
    const std::optional<Sample> newest =
        command.iteration ? std::nullopt : newest_sample(run, command);
    if (!newest) {
        return std::nullopt;
    }
    const std::vector<Snapshot> snapshots = run.snapshots();
    std::vector<Reading> rows;
    Progress progress("Reading");
    status = for_each_readable(snapshots, [&](std::size_t i) {
        progress.begin_step(i, snapshots.size());
        const Probe probe(snapshots[i]);
        if (const std::optional<Sample> sample = probe.take(command)) {
            rows.push_back({static_cast<double>(*snapshots[i].iteration), *sample,
                            abscissa_in(probe, command)});
        }
    });
    progress.clear();

    for (const Reading& row : rows) {
        if (row.sample.label != newest->label) {
            throw MismatchError("one line cannot show both " + in_quotes(newest->label) +
                                " and, from iteration " + number_text(row.iteration, 20) + ", " +
                                in_quotes(row.sample.label));
        }
    }
    const auto odd = std::ranges::find_if(rows, [&](const Reading& row) {
        return !row.abscissa || row.abscissa->label != rows.front().abscissa->label;
    });
    const bool by_iteration = rows.empty() || odd != rows.end();
    if (odd != rows.end() && !command.against.empty() && command.against != "iteration") {
        throw UsageError("--against: expected one number " + in_quotes(command.against) +
                         " in the same units throughout, which iteration " +
                         number_text(odd->iteration, 20) + " does not have");
    }
    Labels labels{
        normal_name(command.name),
        run.name().filename().string() + ", " + counted(rows.size(), "iteration") + newest->place,
        by_iteration ? "iteration" : rows.front().abscissa->label, newest->label};
    std::string output = output_of(command, {}, labels.title);
    const auto points = [&](const std::function<void(double, double)>& visit) {
        for (const Reading& row : rows) {
            visit(by_iteration ? row.iteration : row.abscissa->value, row.sample.value);
        }
    };
    draw_line(points, labels, command, output);
    return output;
}

}  // namespace cistern::program
