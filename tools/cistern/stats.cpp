/// \file
/// `cistern stats`.
#include "commands.hpp"
#include "names.hpp"
#include "pieces.hpp"
#include "reports.hpp"
#include "terminal.hpp"

#include <cistern/error.hpp>

#include <cmath>
#include <numeric>
#include <set>

namespace cistern::program {
namespace {

constexpr std::size_t lanes = 64;

/// `long double` holds 64-bit integers exactly, and sums of `double`s without overflow.
struct Summary {
    std::uint64_t count = 0;
    std::uint64_t nans = 0;
    long double min = std::numeric_limits<long double>::infinity();
    long double max = -std::numeric_limits<long double>::infinity();
    long double sum = 0;

    void add(const Summary& other, std::uint64_t times) {
        count += other.count * times;
        nans += other.nans * times;
        min = std::min(min, other.min);
        max = std::max(max, other.max);
        sum += other.sum * static_cast<long double>(times);
    }
};

template <class T>
Summary summarise_with_care(std::span<const T> values) {
    Summary summary{values.size()};
    for (const T value : values) {
        if (std::isnan(value)) {
            ++summary.nans;
        } else {
            summary.min = std::min<long double>(summary.min, value);
            summary.max = std::max<long double>(summary.max, value);
            summary.sum += value;
        }
    }
    return summary;
}

/// Independent lanes let the compiler vectorise this. It ignores NaN and overflow: the sum tells
/// if either has occurred. \pre The size is a multiple of `lanes`, and not 0.
template <class T>
Summary summarise_in_lanes(std::span<const T> values) {
    std::array<T, lanes> low{};
    std::array<T, lanes> high{};
    std::array<double, lanes> sum{};
    low.fill(values.front());
    high.fill(values.front());
    for (std::size_t row = 0; row < values.size(); row += lanes) {
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            const T value = values[row + lane];
            const T least = low[lane];
            const T most = high[lane];
            low[lane] = value < least ? value : least;
            high[lane] = value > most ? value : most;
            sum[lane] += static_cast<double>(value);
        }
    }
    return {values.size(), 0, static_cast<long double>(std::ranges::min(low)),
            static_cast<long double>(std::ranges::max(high)),
            std::accumulate(sum.begin(), sum.end(), 0.0L)};
}

template <class T>
Summary summarise(std::span<const T> values) {
    const std::span<const T> bulk = values.first(values.size() / lanes * lanes);
    Summary summary = summarise_with_care(values.subspan(bulk.size()));
    if (!bulk.empty()) {
        const Summary quick = summarise_in_lanes(bulk);
        summary.add(std::isfinite(quick.sum) ? quick : summarise_with_care(bulk), 1);
    }
    return summary;
}

Summary summarise(std::span<const std::byte> elements, const Type& type, const Field& number) {
    Summary summary;
    visit_number(number.type, [&]<class T>(T /*zero*/) {
        if (type.size() == sizeof(T)) {
            summary = summarise<T>(
                {reinterpret_cast<const T*>(elements.data()), elements.size() / sizeof(T)});
        } else {
            std::vector<T> values;
            gather<T, T>(elements, type.size(), number, values);
            summary = summarise<T>(values);
        }
    });
    return summary;
}

Statistics to_row(const Object& dataset, const Field& number, const Summary& summary) {
    Statistics row{dataset.snapshot.iteration, dataset.name + number.name, summary.count,
                   summary.nans};
    if (summary.count > summary.nans) {
        visit_number(number.type, [&]<class T>(T /*zero*/) {
            row.min = to_number(static_cast<T>(summary.min));
            row.max = to_number(static_cast<T>(summary.max));
        });
        row.mean = to_number(summary.sum / static_cast<long double>(summary.count - summary.nans));
    }
    return row;
}

/// Adds a row for each number in the dataset's elements.
void add_rows(const Object& dataset, Progress& progress, std::vector<Statistics>& rows) {
    const DatasetInfo info = dataset.reader.info(dataset.name);
    const std::optional<Type> type = memory_type(info.type);
    const std::vector<Field> numbers = type ? numbers_in(*type) : std::vector<Field>{};
    if (numbers.empty()) {
        return;
    }
    BoxReader boxes(dataset.reader, dataset.name, info.shape, *type);
    std::vector<Summary> summaries(numbers.size());
    const auto add = [&](const Box& box, std::uint64_t times) {
        const std::span<const std::byte> elements = boxes.read(box);
        for (std::size_t i = 0; i < numbers.size(); ++i) {
            summaries[i].add(summarise(elements, *type, numbers[i]), times);
        }
    };
    const Coverage coverage = coverage_of(dataset.reader, dataset.name, info);
    for_each_piece(info, coverage, [&](const Box& piece, double done) {
        add(piece, 1);
        progress.show(done);
    });
    if (coverage.unwritten_elements != 0) {
        add(coverage.unwritten_example, coverage.unwritten_elements);
    }
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        rows.push_back(to_row(dataset, numbers[i], summaries[i]));
    }
}

/// A name need not be in every snapshot, since output is often written at several intervals.
class Selection {
public:
    explicit Selection(std::vector<std::string> names) : names_(std::move(names)) {
        names_.resize(std::max<std::size_t>(names_.size(), 1));
    }

    /// \throws NotFoundError, with the last snapshot, for a name that none has had.
    std::vector<Object> datasets_in(const Snapshot& snapshot, bool is_last) {
        std::vector<Object> datasets;
        for (const std::string& name : names_) {
            try {
                const Object object = find_object(snapshot, name);
                for (const std::string& member : datasets_of(object)) {
                    datasets.push_back({object.snapshot, object.reader, member});
                }
                found_.insert(name);
            } catch (const NotFoundError&) {
                if (is_last && !found_.contains(name)) {
                    throw;
                }
            }
        }
        return datasets;
    }

private:
    std::vector<std::string> names_;  ///< An empty one stands for everything.
    std::set<std::string> found_;
};

}  // namespace

Status run(const Stats& command) {
    const Run input = find_run(command.path);
    const std::vector<Snapshot> snapshots =
        command.all ? input.snapshots() : std::vector{input.select(command.iteration)};
    Selection selection(command.names);
    std::vector<Statistics> rows;
    Status status = Status::success;
    Progress progress("Reading");
    for (std::size_t step = 0; step < snapshots.size(); ++step) {
        const std::vector<Object> datasets =
            selection.datasets_in(snapshots[step], step + 1 == snapshots.size());
        for (std::size_t i = 0; i < datasets.size(); ++i) {
            progress.begin_step(step * datasets.size() + i, snapshots.size() * datasets.size());
            try {
                add_rows(datasets[i], progress, rows);
            } catch (const Error& error) {
                warn(error.what());
                status = Status::failure;
            }
        }
    }
    progress.clear();
    if (rows.empty() && status == Status::success && !command.names.empty()) {
        throw UsageError(in_quotes(command.names.front()) + " holds no numbers");
    }
    if (!rows.empty() || status == Status::success) {
        print(rows, command.json);
    }
    return status;
}

}  // namespace cistern::program
