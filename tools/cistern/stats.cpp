/// \file
/// `cistern stats`.
#include "commands.hpp"
#include "contents.hpp"
#include "names.hpp"
#include "pieces.hpp"
#include "reports.hpp"
#include "summary.hpp"
#include "terminal.hpp"

#include <cistern/error.hpp>

#include <map>

namespace cistern::program {
namespace {

Statistics to_row(const Object& dataset, const Field& number, const Summary& summary) {
    Statistics row{dataset.snapshot.iteration, dataset.name + number.name, summary.count,
                   summary.nans};
    if (const std::uint64_t count = summary.count - summary.nans - summary.missing; count > 0) {
        visit_number(number.type, [&]<class T>(T /*zero*/) {
            row.min = to_number(static_cast<T>(summary.min));
            row.max = to_number(static_cast<T>(summary.max));
        });
        row.mean = to_number(summary.sum / static_cast<long double>(count));
    }
    return row;
}

/// Makes a row for each number in the elements of datasets and constants.
class Rows {
public:
    std::vector<Statistics> rows;
    Remarks remarks;
    bool has_failed = false;  ///< Whether something could not be read.

    /// Adds all below `object`, which is part of step `step` out of `steps`.
    void add(const Object& object, std::size_t step, std::size_t steps) {
        const Contents contents = contents_of(object.reader, object.name, remarks);
        const std::size_t count = contents.datasets.size();
        for (std::size_t i = 0; i < count; ++i) {
            progress_.begin_step(step * count + i, steps * count);
            try {
                add_dataset({object.snapshot, object.reader, contents.datasets[i]},
                            *contents.described.find(contents.datasets[i]));
            } catch (const Error& error) {
                warn(error.what());
                has_failed = true;
            }
        }
        for (const Constant& constant : contents.constants) {
            add_constant({object.snapshot, object.reader, constant.name}, constant);
        }
        progress_.clear();
    }

private:
    /// Remarks on all else in the type.
    std::vector<Field> numbers_of(const std::string& name, const Type& stored) {
        for (const Field& part : other_parts_of(stored)) {
            remarks.leave_out(name + part.name, "there are no statistics of " + part.type.name());
        }
        const std::optional<Type> type = memory_type(stored);
        return type ? numbers_in(*type) : std::vector<Field>{};
    }

    void add_dataset(const Object& dataset, const description::Variable& variable) {
        const DatasetInfo info = dataset.reader.info(dataset.name);
        const std::vector<Field> numbers = numbers_of(dataset.name, info.type);
        const std::optional<Type> type = memory_type(info.type);
        if (!type || numbers.empty()) {
            return;
        }
        std::vector<MissingValues> missing;
        missing.reserve(numbers.size());
        for (const Field& number : numbers) {
            missing.emplace_back(variable, number);
        }
        BoxReader boxes(dataset.reader, dataset.name, info.shape, *type);
        std::vector<Summary> summaries(numbers.size());
        const auto add_box = [&](const Box& box, std::uint64_t times) {
            const std::span<const std::byte> elements = boxes.read(box);
            for (std::size_t i = 0; i < numbers.size(); ++i) {
                summaries[i].add(summarise(elements, *type, numbers[i], missing[i]), times);
            }
        };
        const Coverage coverage = coverage_of(dataset.reader, dataset.name, info);
        for_each_piece(info, coverage, [&](const Box& piece, double done) {
            add_box(piece, 1);
            progress_.show(done);
        });
        if (coverage.unwritten_elements != 0) {
            add_box(coverage.unwritten_example, coverage.unwritten_elements);
        }
        for (std::size_t i = 0; i < numbers.size(); ++i) {
            rows.push_back(to_row(dataset, numbers[i], summaries[i]));
            if (!missing[i].empty()) {
                rows.back().missing = summaries[i].missing;
            }
        }
    }

    void add_constant(const Object& group, const Constant& constant) {
        const Value& value = constant.value;
        const std::uint64_t count = constant.shape ? constant.shape->elements() : 1;
        for (const Field& number : numbers_of(group.name, value.type)) {
            Summary summary;
            if (count > 0) {
                summary.add(summarise(value.bytes, value.type, number, {}), count);
            }
            rows.push_back(to_row(group, number, summary));
        }
        if (!constant.shape) {
            remarks.add("the constant " + in_quotes(group.name) +
                        " has no shape, and counts as one value");
        }
    }

    Progress progress_{"Reading"};
};

/// A name need not be in every snapshot, since output is often written at several intervals.
class Selection {
public:
    explicit Selection(std::vector<std::string> names) : names_(std::move(names)) {
        names_.resize(std::max<std::size_t>(names_.size(), 1));
    }

    std::vector<Object> objects_in(const Snapshot& snapshot) {
        static_cast<void>(snapshot.open());  // A missing iteration is not a missing name.
        std::vector<Object> objects;
        for (const std::string& name : names_) {
            try {
                objects.push_back(find_object(snapshot, name));
                found_.insert(name);
            } catch (const NotFoundError& error) {
                absences_[name].push_back(snapshot.iteration.value_or(0));
                last_errors_[name] = error.what();
            }
        }
        return objects;
    }

    /// \throws NotFoundError for a name that no snapshot has had.
    void report(Remarks& remarks) const {
        for (const auto& [name, ids] : absences_) {
            if (!found_.contains(name)) {
                throw NotFoundError(last_errors_.at(name));
            }
            remarks.add(in_quotes(name) + " is absent from " + counted(ids.size(), "iteration") +
                        ", first from " + std::to_string(ids.front()));
        }
    }

private:
    std::vector<std::string> names_;  ///< An empty one stands for everything.
    std::set<std::string> found_;
    std::map<std::string, std::vector<std::uint64_t>> absences_;
    std::map<std::string, std::string> last_errors_;
};

}  // namespace

Status run(const Stats& command) {
    const Run input = find_run(command.path);
    const std::vector<Snapshot> snapshots =
        command.all ? input.snapshots() : std::vector{input.select(command.iteration)};
    Selection selection(command.names);
    Rows table;
    const Status status = for_each_readable(snapshots, [&](std::size_t step) {
        for (const Object& object : selection.objects_in(snapshots[step])) {
            table.add(object, step, snapshots.size());
        }
    });
    selection.report(table.remarks);
    if (table.rows.empty() && !table.has_failed && !command.names.empty()) {
        throw UsageError(in_quotes(command.names.front()) + " holds no numbers");
    }
    if (!table.rows.empty() || !table.has_failed) {
        print(table.rows, command.json);
    }
    return std::max(
        {status, table.remarks.print(), table.has_failed ? Status::failure : Status::success});
}

}  // namespace cistern::program
