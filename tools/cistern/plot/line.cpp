#include "plot/line.hpp"

#include "pieces.hpp"
#include "plot/extremes.hpp"
#include "plot/labels.hpp"
#include "terminal.hpp"

#include <cistern/error.hpp>

namespace cistern::program {
namespace {

/// Of the points that follow each other in one narrow column of the picture, it keeps the first,
/// the lowest, the highest and the last. So no peak is lost.
class Thinner {
public:
    explicit Thinner(std::vector<Point>& kept) : kept_(kept) {}

    void add(const Point& point) {
        constexpr double columns = 2048;
        const double column = std::floor(point.x * columns);
        if (count_ > 0 && column != column_) {
            flush();
        }
        // A gap within a column is too narrow to see, and one across it has a NaN first or last.
        first_ = count_ == 0 ? point : first_;
        low_ = count_ == 0 || std::isnan(low_.y) || point.y < low_.y ? point : low_;
        high_ = count_ == 0 || std::isnan(high_.y) || point.y > high_.y ? point : high_;
        last_ = point;
        column_ = column;
        ++count_;
    }

    void flush() {
        if (count_ == 1) {
            kept_.push_back(first_);
        } else if (count_ > 1) {
            kept_.insert(kept_.end(), {first_, low_, high_, last_});
        }
        count_ = 0;
    }

private:
    std::vector<Point>& kept_;
    std::uint64_t count_ = 0;
    double column_ = 0;
    Point first_, low_, high_, last_;
};

/// With room for the line at each end that the user has not fixed.
Scale padded(Scale scale, const Plot& command) {
    constexpr double share = 0.04;
    const auto beyond = [&](double end, double other) {
        const double value = scale.logarithmic ? end * std::pow(end / other, share)
                                               : end + (end * share - other * share);
        return std::isnormal(value) ? value : end;
    };
    return {command.min.value_or(beyond(scale.low, scale.high)),
            command.max.value_or(beyond(scale.high, scale.low)), scale.logarithmic};
}

/// The dataset that is meant by `name`: the one beside `source`, if there is one.
Object find_beside(const Source& source, const std::string& name) {
    const Object& dataset = source.dataset;
    const std::string beside = joined_path(parent_of(dataset.name), normal_name(name));
    return !name.starts_with('/') && dataset.reader.contains(beside)
               ? Object{dataset.snapshot, dataset.reader, beside}
               : find_object(dataset.snapshot, name);
}

/// Another dataset with a value for each element along the line's axis.
Source other_dataset(const Source& source, const Object& object) {
    const std::size_t axis = source.slice.axes.front();
    Plot choice;
    choice.name = object.name;
    Source other = open_source(object, choice);
    if (other.info.shape == source.info.shape) {
        other.slice = source.slice;
    } else if (other.info.shape == Shape{source.info.shape[axis]}) {
        other.slice = {{{source.slice.box.offset[axis]}, {source.slice.box.shape[axis]}}, {0}};
    } else {
        throw UsageError("--against: expected " + counted(source.info.shape[axis], "value") +
                         " in " + in_quotes(object.name) + ", found the shape " +
                         to_string(other.info.shape));
    }
    return other;
}

/// What `--against` names: a column of the same table, another member, or another dataset.
Source named_abscissa(const Source& source, const std::string& name) {
    Source other = source;
    const Shape& shape = source.info.shape;
    if (const auto column = column_number(name); column && shape.size() == 2) {
        const std::size_t across = 1 - source.slice.axes.front();
        if (*column >= shape[across]) {
            throw UsageError("--against: expected one of " + counted(shape[across], "column") +
                             ", received " + name);
        }
        other.slice.box.offset[across] = *column;
        return other;
    }
    for (const Field& number : numbers_in(source.type)) {
        if (is_member(number, name)) {
            other.number = number;
            other.missing = {source.variable(), number};
            return other;
        }
    }
    return other_dataset(source, find_beside(source, name));
}

/// Nothing if the line runs along the coordinates of its axis, or its indices. The steps of a
/// history, and an axis without coordinates, give way to a list `time` beside the dataset.
std::optional<Source> abscissa_of(const Source& source, const Plot& command) {
    if (!command.against.empty()) {
        return named_abscissa(source, command.against);
    }
    const Object& dataset = source.dataset;
    const std::string time = joined_path(parent_of(dataset.name), "time");
    if (source.slice.axes.front() != 0 || time == dataset.name ||
        (source.is_located(0) && !is_history(source))) {
        return std::nullopt;
    }
    const description::Iteration beside = description::describe(dataset.reader, time);
    const description::Variable* const list = beside.find(time);
    if (list == nullptr || list->shape != Shape{source.info.shape[0]} ||
        !visit_number(list->type, [](auto) {})) {
        return std::nullopt;
    }
    return other_dataset(source, {dataset.snapshot, dataset.reader, time});
}

}  // namespace

void draw_line(const Points& points, Labels labels, const Plot& command,
               const std::string& output) {
    check_limits(command, command.log);
    Extremes across;
    Extremes up{command.log};
    points([&](double x, double y) { up.add(across.add(x, 1) ? y : NAN, 1); });
    Line line{{}, across.scale({}), padded(up.scale(command), command)};
    Thinner thinner(line.points);
    double last_x = 0;
    points([&](double x, double y) {
        last_x = std::isfinite(x) ? line.x.fraction(x) : last_x;
        thinner.add({last_x, std::isfinite(x) && std::isfinite(y) ? line.y.fraction(y) : NAN});
    });
    thinner.flush();
    labels.subtitle += up.remark();
    draw(line, labels, output);
}

bool is_history(const Source& source) {
    return source.slice.axes == std::vector<std::size_t>{0} &&
           source.variable().axes[0].name == "iteration";
}

void plot_line(const Source& source, const Plot& command, const std::string& output) {
    if (source.slice.axes.empty()) {
        throw UsageError(in_quotes(source.dataset.name) +
                         (command.slice.empty() ? "" : " at that --slice") +
                         " is one value, which makes a line only over the iterations of a series" +
                         (command.iteration ? "; leave out -i" : ""));
    }
    if (source.slice.axes.size() > 1) {
        throw UsageError("--slice: a line has one range, and an index for each other axis of " +
                         to_string(source.info.shape));
    }
    const std::size_t axis = source.slice.axes.front();
    const std::optional<Source> abscissa = abscissa_of(source, command);
    const auto points = [&](const std::function<void(double, double)>& visit) {
        for_each_piece(source.info, source.slice.box, [&](const Box& piece) {
            const std::vector<double> values = source.read(piece);
            std::vector<double> places;
            if (abscissa) {
                Box box = abscissa->slice.box;
                box.offset[abscissa->slice.axes.front()] = piece.offset[axis];
                box.shape[abscissa->slice.axes.front()] = piece.shape[axis];
                places = abscissa->read(box);
            } else {
                places = source.coordinates(axis, piece.offset[axis], piece.shape[axis]);
            }
            for (std::size_t i = 0; i < values.size(); ++i) {
                visit(places[i], values[i]);
            }
        });
    };
    Labels labels = labels_of(source);
    const bool is_column = abscissa && abscissa->dataset.name == source.dataset.name &&
                           abscissa->number.name == source.number.name;
    labels.x = is_column  ? "column " + command.against
               : abscissa ? value_label(*abscissa)
                          : axis_label(source, axis, source.is_located(axis));
    labels.y = value_label(source);
    draw_line(points, labels, command, output);
}

}  // namespace cistern::program
