/// \file
/// `cistern plot`: reduces a slice of any size to a heatmap or a histogram.
#include "commands.hpp"
#include "names.hpp"
#include "numbers.hpp"
#include "pieces.hpp"
#include "plot/figure.hpp"
#include "plot/slice.hpp"
#include "terminal.hpp"

#include <cistern/error.hpp>

#include <cmath>
#include <iostream>

namespace cistern::program {
namespace {

constexpr std::uint64_t most_cells = 640;  // Along one side; further values are averaged.

/// One number of each element in a slice of a dataset.
struct Source {
    Object dataset;
    DatasetInfo info;
    Type type;
    Field number;
    Mesh mesh;
    Slice slice;

    void scan(const std::function<void(const Box&, const std::vector<double>&)>& visit) const {
        BoxReader boxes(dataset.reader, dataset.name, info.shape, type);
        Progress progress("Reading");
        std::vector<double> values;
        double done = 0;
        for_each_piece(info, slice.box, [&](const Box& piece) {
            visit_number(number.type, [&]<class T>(T /*zero*/) {
                gather<double, T>(boxes.read(piece), type.size(), number, values);
            });
            visit(piece, values);
            done += static_cast<double>(values.size());
            progress.show(done / static_cast<double>(slice.box.shape.elements()));
        });
    }
};

Field choose_number(const std::vector<Field>& numbers, const Plot& command) {
    std::string choices;
    for (const Field& number : numbers) {
        const std::string name = number.name.substr(number.name.starts_with('.') ? 1 : 0);
        if (name == command.member || name == '[' + command.member + ']') {
            return number;
        }
        choices.append(choices.empty() ? "" : ", ").append(name);
    }
    throw UsageError(in_quotes(command.name) +
                     (choices.empty() ? " has no members" : " needs a --member out of " + choices));
}

Source open_source(const Plot& command) {
    const Object dataset =
        find_object(find_run(command.path).select(command.iteration), command.name);
    if (const auto names = datasets_of(dataset); names != std::vector{dataset.name}) {
        fail_unknown("dataset", dataset.name, dataset.snapshot.file, names);
    }
    const DatasetInfo info = dataset.reader.info(dataset.name);
    const std::optional<Type> type = memory_type(info.type);
    if (!type || numbers_in(*type).empty() || info.shape.elements() == 0) {
        throw UsageError(in_quotes(dataset.name) + " holds no numbers");
    }
    const Mesh mesh = mesh_of(dataset.reader, dataset.name, info.shape.size());
    const Field number = choose_number(numbers_in(*type), command);
    return {dataset, info, *type, number, mesh, parse_slice(command.slice, info.shape, mesh)};
}

/// The extremes of the values that a scale can show.
struct Extremes {
    bool logarithmic = false;
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    std::uint64_t left_out = 0;

    bool add(double value) {
        if (!std::isfinite(value) || (logarithmic && value <= 0)) {
            ++left_out;
            return false;
        }
        low = std::min(low, value);
        high = std::max(high, value);
        return true;
    }

    /// With the user's limits, and widened if it would be a point.
    [[nodiscard]] Scale scale(const Plot& command) const {
        const bool any = low <= high;
        Scale result{command.min.value_or(any ? low : 1), command.max.value_or(any ? high : 1),
                     logarithmic};
        const auto margin = [](double value) {
            return std::isnormal(value) ? std::abs(value) / 2 : 1;
        };
        if (result.low >= result.high) {
            const double point = command.max.value_or(result.low);
            result.low = command.min.value_or(point - margin(point));
            result.high = command.max.value_or(point + margin(point));
        }
        return result;
    }

    [[nodiscard]] std::string remark() const {
        const char* const reason = logarithmic ? " not positive and finite" : " not finite";
        return left_out == 0 ? "" : ", " + counted(left_out, "value") + reason;
    }
};

Labels labels_of(const Source& source) {
    const Snapshot& snapshot = source.dataset.snapshot;
    Labels labels{source.dataset.name + source.number.name, snapshot.file.filename(), "", ""};
    if (snapshot.iteration) {
        labels.subtitle += ", iteration " + std::to_string(*snapshot.iteration);
    }
    if (source.slice.box.shape != source.info.shape) {
        labels.subtitle += ", slice [" + slice_text(source.slice, source.info.shape) + ']';
    }
    return labels;
}

/// From the outer edge of the first cell to that of the last.
Scale extent_of(const Source& source, std::size_t axis) {
    const Axis& line = source.mesh.axes[axis];
    const double first = static_cast<double>(source.slice.box.offset[axis]) - 0.5;
    const double end = first + static_cast<double>(source.slice.box.shape[axis]);
    return {line.origin + first * line.spacing, line.origin + end * line.spacing};
}

std::string axis_label(const Mesh& mesh, std::size_t axis) {
    const std::string& label = mesh.axes[axis].label;
    return (label.empty() ? "axis " + std::to_string(axis) : label) +
           (mesh.in_metres && label != "mode" ? " (m)" : "");
}

void plot_heatmap(const Source& source, const Plot& command, const std::string& output) {
    const Box& box = source.slice.box;
    const std::size_t up = source.slice.axes[0];
    const std::size_t across = source.slice.axes[1];
    const std::size_t columns = std::min(box.shape[across], most_cells);
    std::vector<double> means(std::min(box.shape[up], most_cells) * columns, NAN);
    std::vector<double> counts(means.size());
    Extremes extremes{command.log};
    source.scan([&](const Box& piece, const std::vector<double>& values) {
        const auto cell = [&](std::size_t axis, std::uint64_t index) {
            return (piece.offset[axis] + index - box.offset[axis]) *
                   std::min(box.shape[axis], most_cells) / box.shape[axis];
        };
        for (std::size_t i = 0; i < values.size(); ++i) {
            if (extremes.add(values[i])) {
                const std::size_t at = cell(up, i / piece.shape[across]) * columns +
                                       cell(across, i % piece.shape[across]);
                means[at] =
                    ++counts[at] == 1 ? values[i] : std::lerp(means[at], values[i], 1 / counts[at]);
            }
        }
    });
    // Values of both signs get a scale that is centred on zero, unless one sign is negligible.
    const double largest = std::max(-extremes.low, extremes.high);
    if (!command.min && !command.max && std::min(-extremes.low, extremes.high) > largest / 10) {
        extremes.low = -largest;
        extremes.high = largest;
    }
    Labels labels = labels_of(source);
    labels.subtitle += extremes.remark();
    labels.x = axis_label(source.mesh, across);
    labels.y = axis_label(source.mesh, up);
    draw(
        {columns, means, extent_of(source, across), extent_of(source, up), extremes.scale(command)},
        labels, output);
}

void plot_histogram(const Source& source, const Plot& command, const std::string& output) {
    Extremes extremes;
    source.scan([&](const Box& /*piece*/, const std::vector<double>& values) {
        for (const double value : values) {
            extremes.add(value);
        }
    });
    Histogram histogram{std::vector<std::uint64_t>(command.bins), extremes.scale(command),
                        command.log};
    source.scan([&](const Box& /*piece*/, const std::vector<double>& values) {
        for (const double value : values) {
            if (const double place = histogram.x.fraction(value); place >= 0 && place <= 1) {
                ++histogram.counts[std::min(static_cast<unsigned>(place * command.bins),
                                            command.bins - 1)];
            }
        }
    });
    Labels labels = labels_of(source);
    labels.subtitle +=
        ", " + counted(source.slice.box.shape.elements(), "value") + extremes.remark();
    labels.x = "value";
    labels.y = "count";
    draw(histogram, labels, output);
}

void check_limits(const Plot& command, bool logarithmic) {
    for (const std::optional<double> limit : {command.min, command.max}) {
        if (limit && (!std::isfinite(*limit) || (logarithmic && *limit <= 0))) {
            throw UsageError("--min and --max must be finite, and positive with --log");
        }
    }
    if (command.min && command.max && *command.min >= *command.max) {
        throw UsageError("--min must be below --max");
    }
}

std::string default_output(const Object& dataset) {
    std::string name = printable(dataset.name);
    std::ranges::replace(name, '/', '_');
    const Iteration iteration = dataset.snapshot.iteration;
    return name + (iteration ? '_' + std::to_string(*iteration) : "") + ".png";
}

}  // namespace

Status run(const Plot& command) {
    const Source source = open_source(command);
    const std::string output =
        command.output.empty() ? default_output(source.dataset) : command.output;
    require_extension(output, {".png"});
    const bool is_plane = source.slice.axes.size() == 2;
    check_limits(command, is_plane && command.log);
    (is_plane ? plot_heatmap : plot_histogram)(source, command, output);
    std::cout << printable(output) << '\n';
    return Status::success;
}

}  // namespace cistern::program
