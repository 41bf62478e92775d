/// \file
/// `cistern plot`: reduces a slice of any size to a heatmap, a line or a histogram.
#include "commands.hpp"
#include "conventions/scene/quantity.hpp"
#include "plot/amr.hpp"
#include "plot/extremes.hpp"
#include "plot/labels.hpp"
#include "plot/line.hpp"
#include "plot/over_time.hpp"
#include "terminal.hpp"

#include <cmath>
#include <iostream>
#include <numeric>

namespace cistern::program {
namespace {

constexpr std::uint64_t most_cells = 640;  // Along one side; further values are averaged.
constexpr unsigned usual_bins = 64;

/// Spreads the elements along one axis evenly over at most `most_cells`.
struct Cells {
    std::uint64_t elements;

    [[nodiscard]] std::uint64_t count() const { return std::min(elements, most_cells); }
    [[nodiscard]] std::uint64_t of(std::uint64_t element) const {
        return element * count() / elements;
    }
    [[nodiscard]] std::uint64_t size_of(std::uint64_t cell) const {
        const auto first = [&](std::uint64_t at) {
            return (at * elements + count() - 1) / count();
        };
        return first(cell + 1) - first(cell);
    }
};

/// One axis of a picture. It reaches from the outer edge of the first element to that of the last.
struct Side {
    Scale extent;
    bool has_coordinates = false;
    std::vector<std::uint64_t> cells = {};  ///< The one of `Cells` that each even strip shows.
};

/// Each element reaches halfway to its neighbours. Nothing unless the `places` are in order.
std::optional<Side> stretched_side(std::vector<double> places) {
    const std::size_t count = places.size();
    const double sign = places.back() < places.front() ? -1 : 1;
    const auto is_out_of_order = [&](double left, double right) {
        return !(sign * left < sign * right);
    };
    if (count < 2 || std::ranges::adjacent_find(places, is_out_of_order) != places.end() ||
        !std::isfinite(places.back() - places.front())) {
        return std::nullopt;
    }
    Side side{{std::lerp(places[0], places[1], -0.5),
               std::lerp(places[count - 2], places[count - 1], 1.5)},
              true};
    std::uint64_t element = 0;
    for (std::uint64_t strip = 0; strip < most_cells; ++strip) {
        const double at = std::lerp(side.extent.low, side.extent.high,
                                    (static_cast<double>(strip) + 0.5) / most_cells);
        while (element + 1 < count &&
               sign * at > sign * std::midpoint(places[element], places[element + 1])) {
            ++element;
        }
        side.cells.push_back(Cells{count}.of(element));
    }
    return side;
}

Side side_of(const Source& source, std::size_t axis) {
    constexpr double even_enough = 0.01;  // Of a cell.
    const std::uint64_t first = source.slice.box.offset[axis];
    const std::uint64_t count = source.slice.box.shape[axis];
    std::optional<description::Ruler> ruler = source.variable().axes[axis].ruler;
    if (const description::Variable* const list = source.list_along(axis)) {
        ruler = ruler_of(source.dataset.reader, *list, even_enough);
        if (auto side =
                ruler ? std::nullopt : stretched_side(source.coordinates(axis, first, count))) {
            return std::move(*side);
        }
    }
    const auto edge = [line = ruler.value_or(description::Ruler{})](std::uint64_t index) {
        return line.origin + (static_cast<double>(index) - 0.5) * line.spacing;
    };
    Side side{{edge(first), edge(first + count)},
              ruler.has_value(),
              std::vector<std::uint64_t>(Cells{count}.count())};
    std::iota(side.cells.begin(), side.cells.end(), std::uint64_t{0});
    return side;
}

/// The mean in each cell of the picture, of the values that `extremes` accepts.
std::vector<double> average(const Source& source, Extremes& extremes) {
    const Box& box = source.slice.box;
    const std::size_t up = source.slice.axes[0];
    const std::size_t across = source.slice.axes[1];
    const Cells rows{box.shape[up]};
    const Cells columns{box.shape[across]};
    std::vector<double> means(rows.count() * columns.count(), NAN);
    std::vector<double> weights(means.size());
    std::vector<std::uint64_t> stored(means.size());
    const auto add = [&](std::size_t at, double value, std::uint64_t times) {
        if (times > 0 && extremes.add(value, times)) {
            const auto weight = static_cast<double>(times);
            weights[at] += weight;
            means[at] =
                weights[at] == weight ? value : std::lerp(means[at], value, weight / weights[at]);
        }
    };
    const Source::Rest rest = source.scan([&](const Box& piece, const std::vector<double>& values) {
        const std::uint64_t row = piece.offset[up] - box.offset[up];
        const std::uint64_t column = piece.offset[across] - box.offset[across];
        for (std::size_t i = 0; i < values.size(); ++i) {
            const std::size_t at = rows.of(row + i / piece.shape[across]) * columns.count() +
                                   columns.of(column + i % piece.shape[across]);
            ++stored[at];
            add(at, values[i], 1);
        }
    });
    for (std::size_t at = 0; at < means.size(); ++at) {
        const std::uint64_t size =
            rows.size_of(at / columns.count()) * columns.size_of(at % columns.count());
        add(at, rest.value, size - stored[at]);
    }
    return means;
}

void plot_heatmap(const Source& source, const Plot& command, const std::string& output) {
    const std::size_t up = source.slice.axes[0];
    const std::size_t across = source.slice.axes[1];
    const std::size_t columns = Cells{source.slice.box.shape[across]}.count();
    Extremes extremes{command.log};
    const std::vector<double> means = average(source, extremes);
    const Side x = side_of(source, across);
    const Side y = side_of(source, up);
    Heatmap picture{x.cells.size(), {}, x.extent, y.extent, extremes.colour_scale(command)};
    for (const std::uint64_t row : y.cells) {
        for (const std::uint64_t column : x.cells) {
            picture.values.push_back(means[row * columns + column]);
        }
    }
    Labels labels = labels_of(source);
    labels.subtitle += extremes.remark();
    labels.x = axis_label(source, across, x.has_coordinates);
    labels.y = axis_label(source, up, y.has_coordinates);
    labels.colours = value_label(source);
    draw(picture, labels, output);
}

/// Calls `visit(value, times)` for all of the slice.
template <class Visitor>
void for_each_value(const Source& source, const Visitor& visit) {
    const Source::Rest rest =
        source.scan([&](const Box& /*piece*/, const std::vector<double>& values) {
            for (const double value : values) {
                visit(value, 1);
            }
        });
    if (rest.count > 0) {
        visit(rest.value, rest.count);
    }
}

void plot_histogram(const Source& source, const Plot& command, const std::string& output) {
    Extremes extremes;
    for_each_value(source, [&](double value, std::uint64_t times) { extremes.add(value, times); });
    const unsigned bins = command.bins == 0 ? usual_bins : command.bins;
    Histogram histogram{std::vector<std::uint64_t>(bins), extremes.scale(command), command.log};
    std::uint64_t outside = 0;
    for_each_value(source, [&](double value, std::uint64_t times) {
        if (const double place = histogram.x.fraction(value); place >= 0 && place <= 1) {
            const auto bin = static_cast<unsigned>(place * bins);
            histogram.counts[std::min(bin, bins - 1)] += times;
        } else if (std::isfinite(value)) {
            outside += times;
        }
    });
    Labels labels = labels_of(source);
    labels.subtitle +=
        ", " + counted(source.slice.box.shape.elements(), "value") + extremes.remark();
    labels.subtitle += outside == 0 ? "" : ", " + std::to_string(outside) + " beyond the limits";
    labels.x = value_label(source);
    labels.y = "count";
    draw(histogram, labels, output);
}

std::string plot_dataset(const Snapshot& snapshot, const Plot& command) {
    const Source source = open_source(find_object(snapshot, command.name), command);
    const std::string output = output_of(command, source.dataset.snapshot, source.dataset.name);
    if (wants_line(command) || (command.bins == 0 && is_history(source))) {
        plot_line(source, command, output);
    } else {
        const bool is_plane = source.slice.axes.size() == 2;
        check_limits(command, is_plane && command.log);
        (is_plane ? plot_heatmap : plot_histogram)(source, command, output);
    }
    return output;
}

}  // namespace

Status run(const Plot& command) {
    const Run run = find_run(command.path);
    Status status = Status::success;
    std::optional<std::string> output = plot_over_time(run, command, status);
    if (!output) {
        const Snapshot snapshot = run.select(command.iteration);
        output = plot_amr(snapshot, command);
        output = output ? *output : plot_dataset(snapshot, command);
    }
    std::cout << printable(*output) << '\n';
    return status;
}

}  // namespace cistern::program
