/// \file
/// `cistern diff`: pairs iterations, objects and attributes, and prints how they differ.
#include "base/reserved.hpp"
#include "commands.hpp"
#include "contents.hpp"
#include "diff/datasets.hpp"
#include "names.hpp"
#include "numbers.hpp"

#include <cistern/error.hpp>

#include <fnmatch.h>

#include <iostream>
#include <map>

namespace cistern::program::diff {
namespace {

/// What the two sides have under one key. Either may lack it.
template <class T>
using Sides = std::array<std::optional<T>, 2>;

/// Whether an attribute says how values are stored, and not what they are.
bool is_about_storage(const std::string& name) {
    return is_reserved_attribute(name) || name == "cisternGivenType" ||
           name == "cisternTolerance" || name.starts_with("_Quantize");
}

std::string kind_text(const LinkInfo& link) {
    switch (link.target) {
        case LinkInfo::Target::dataset:
            return "a dataset";
        case LinkInfo::Target::group:
            return "a group";
        case LinkInfo::Target::named_type:
            return "a named type";
        case LinkInfo::Target::known_group:
            return "another name for " + in_quotes(link.same_as.empty() ? "." : link.same_as);
        default:
            return "a link to " + link.destination + ", which is missing";
    }
}

std::string difference_text(const Difference& difference) {
    const std::string place =
        (difference.position.empty() ? "" : to_string(difference.position)) + difference.member;
    return (place.empty() ? "" : "at " + place + ": ") + difference.left + " and " +
           difference.right +
           (difference.distance
                ? ", by " + number_text(static_cast<double>(*difference.distance), 3)
                : "");
}

std::string axes_text(const std::vector<std::string>& names) {
    std::string text;
    for (const std::string& name : names) {
        text += (text.empty() ? "" : ", ") + name;
    }
    return '(' + text + ')';
}

class Differ {
public:
    explicit Differ(const Diff& command) : command_(command) {
        std::ranges::transform(command.names, std::back_inserter(unseen_), normal_name);
        starts_ = unseen_.empty() ? std::vector<std::string>(1) : unseen_;
    }

    /// `label` starts each line about them.
    void compare_snapshots(const Sides<Snapshot>& snapshots, const std::string& label) {
        label_ = label;
        attempt("", [&] {
            if (!have_both("", snapshots)) {
                return;
            }
            readers_ = {snapshots[0]->open(), snapshots[1]->open()};
            const bool is_whole =
                command_.names.empty() && snapshots[0]->iteration && snapshots[1]->iteration;
            if (is_whole) {
                compare_attributes(std::nullopt);
            }
            compare_objects(paired_links());
            if (is_whole && files_.insert({snapshots[0]->file, snapshots[1]->file}).second) {
                compare_beside_iterations(snapshots);
            }
        });
    }

    /// \throws NotFoundError for a name that neither side has had.
    [[nodiscard]] Status finish() const {
        if (!unseen_.empty() && status_ != Status::failure) {
            throw NotFoundError("neither " + in_quotes(command_.paths[0]) + " nor " +
                                in_quotes(command_.paths[1]) + " has " + in_quotes(unseen_[0]) +
                                " in what they have in common");
        }
        remarks_.print();
        return status_;
    }

private:
    [[nodiscard]] std::string heading(const std::string& name) const {
        return label_ + (label_.empty() || name.empty() ? "" : ": ") + name;
    }

    void report(const std::string& name, const std::string& text) {
        progress_.clear();
        std::cout << printable(heading(name) + ": " + text) << '\n';
        status_ = std::max(status_, Status::negative);
    }

    /// A failure is reported, and does not keep the rest from being compared.
    void attempt(const std::string& name, const std::function<void()>& work) {
        try {
            work();
        } catch (const Error& error) {
            progress_.clear();
            const std::string what = heading(name);
            warn("cannot compare" + (what.empty() ? "" : ' ' + what) + ": " + error.what());
            status_ = Status::failure;
        }
    }

    [[nodiscard]] bool is_excluded(const std::string& name) const {
        return std::ranges::any_of(command_.excluded, [&](const std::string& pattern) {
            return fnmatch(pattern.c_str(), name.c_str(), FNM_LEADING_DIR) == 0;
        });
    }

    template <class T>
    bool have_both(const std::string& name, const Sides<T>& sides) {
        if (!sides[0] || !sides[1]) {
            report(name, "only in " + command_.paths[sides[0] ? 0 : 1]);
        }
        return sides[0] && sides[1];
    }

    [[nodiscard]] std::map<std::string, Sides<LinkInfo>> paired_links() {
        std::map<std::string, Sides<LinkInfo>> links;
        for (const std::string& start : starts_) {
            for (const std::size_t side : {0, 1}) {
                if (!readers_[side]->contains(start)) {
                    continue;
                }
                std::erase(unseen_, start);
                for (const LinkInfo& link : readers_[side]->links(start)) {
                    links[link.path][side] = link;
                }
            }
        }
        return links;
    }

    /// What a file holds outside `/data`, such as a mesh that all iterations share.
    void compare_beside_iterations(const Sides<Snapshot>& snapshots) {
        readers_ = {Snapshot{snapshots[0]->file}.open(), Snapshot{snapshots[1]->file}.open()};
        std::map<std::string, Sides<LinkInfo>> links;
        for (auto& [path, sides] : paired_links()) {
            const std::string top = path.substr(0, path.find('/'));
            if (!top.empty() && top != "data" && top != "header") {
                links.emplace('/' + path, std::move(sides));
            }
        }
        compare_objects(links);
    }

    void compare_objects(const std::map<std::string, Sides<LinkInfo>>& links) {
        std::size_t done = 0;
        for (const auto& entry : links) {
            const std::string& path = entry.first;
            progress_.begin_step(done++, links.size());
            // A group that only one side has is reported without its members.
            const auto parent = path.empty() ? links.end() : links.find(parent_of(path));
            const bool is_implied =
                parent != links.end() && !std::ranges::all_of(parent->second, [](const auto& link) {
                    return link && link->target == LinkInfo::Target::group;
                });
            if (!is_implied && (path.empty() || !is_excluded(path))) {
                attempt(path, [&] { compare_links(path, entry.second); });
            }
        }
    }

    void compare_links(const std::string& path, const Sides<LinkInfo>& links) {
        for (const std::optional<LinkInfo>& link : links) {
            if (link && is_loss(*link)) {
                throw IoError(problem_of(*link));
            }
        }
        if (!have_both(path, links)) {
            return;
        }
        if (kind_text(*links[0]) != kind_text(*links[1])) {
            report(path, kind_text(*links[0]) + " and " + kind_text(*links[1]));
        } else if (links[0]->target == LinkInfo::Target::group) {
            compare_attributes(path);
        } else if (links[0]->target == LinkInfo::Target::dataset) {
            compare_attributes(path);
            compare_datasets(path);
        }
    }

    /// Those of an object or, without a path, of the file.
    void compare_attributes(const std::optional<std::string>& path) {
        std::map<std::string, Sides<bool>> names;
        for (const std::size_t side : {0, 1}) {
            const Reader& reader = *readers_[side];
            for (const auto& name : path ? reader.attributes(*path) : reader.file_attributes()) {
                names[name][side] = true;
            }
        }
        for (const auto& entry : names) {
            const std::string& name = entry.first;
            const std::string shown = path.value_or("/") + '@' + name;
            const bool is_openpmd_date = name == "date" && names.contains("openPMD");
            if (is_about_storage(name) || is_openpmd_date || is_excluded(shown) ||
                !have_both(shown, entry.second)) {
                continue;
            }
            const auto value_in = [&](const Reader& reader) {
                return path ? reader.attribute<Value>(*path, name)
                            : reader.file_attribute<Value>(name);
            };
            attempt(shown,
                    [&] { compare_values(shown, value_in(*readers_[0]), value_in(*readers_[1])); });
        }
    }

    /// The absolute tolerance is in the units of the data. It would hide any small time step.
    void compare_values(const std::string& name, const Value& left, const Value& right) {
        if (have_one_form(name, left, right)) {
            report_values(
                name, left.shape,
                compare({left.type, left.bytes}, {right.type, right.bytes},
                        {Shape::filled(left.shape.size(), 0), left.shape}, {0, command_.relative}));
        }
    }

    void compare_datasets(const std::string& path) {
        const ComparedDataset left{*readers_[0], path, readers_[0]->info(path)};
        const ComparedDataset right{*readers_[1], path, readers_[1]->info(path)};
        if (left.info.dimensions != right.info.dimensions) {
            report(path, "the axes " + axes_text(left.info.dimensions) + " and " +
                             axes_text(right.info.dimensions));
        }
        if (have_one_form(path, left.info, right.info)) {
            report_values(path, left.info.shape,
                          compare(left, right, {command_.absolute, command_.relative}, progress_));
        }
    }

    /// Whether the values of two datasets or attributes can be paired.
    template <class Described>
    bool have_one_form(const std::string& name, const Described& left, const Described& right) {
        if (left.shape != right.shape) {
            report(name, "the shapes " + to_string(left.shape) + " and " + to_string(right.shape));
            return false;
        }
        if (!is_deliverable(left.type) && !is_deliverable(right.type)) {
            throw UnsupportedError("values of the type " + left.type.name() + " cannot be read");
        }
        const std::string types = "the types " + left.type.name() + " and " + right.type.name();
        if (!are_comparable(left.type, right.type)) {
            report(name, types);
            return false;
        }
        if (left.type != right.type && !are_comparable(left.type, Type::string(1))) {
            remarks_.add(in_quotes(name) + " has " + types + ", and is compared by value");
        }
        return true;
    }

    void report_values(const std::string& name, const Shape& shape, const Differences& found) {
        if (found.elements == 0) {
            return;
        }
        const bool has_two = found.largest && (found.largest->position != found.first->position ||
                                               found.largest->member != found.first->member);
        if (shape.elements() == 1 && !has_two) {
            return report(name, difference_text(*found.first));
        }
        report(name, std::to_string(found.elements) + " of " + counted(shape.elements(), "value") +
                         (found.elements == 1 ? " differs" : " differ"));
        std::cout << "  first   " << printable(difference_text(*found.first)) << '\n';
        if (found.largest) {
            std::cout << "  largest " << printable(difference_text(*found.largest)) << '\n';
        }
    }

    const Diff& command_;
    std::vector<std::string> starts_;  ///< The objects to compare, with all below them.
    std::vector<std::string> unseen_;  ///< Those that the user has named, and no side has had.
    std::set<std::array<std::filesystem::path, 2>> files_;  ///< The pairs that were compared.
    Sides<Reader> readers_;
    std::string label_;
    Remarks remarks_;
    Progress progress_{"Comparing"};
    Status status_ = Status::success;
};

}  // namespace
}  // namespace cistern::program::diff

namespace cistern::program {

Status run(const Diff& command) {
    for (const double tolerance : {command.absolute, command.relative}) {
        if (!(tolerance >= 0)) {
            throw UsageError("a tolerance must be 0 or more, received " + number_text(tolerance));
        }
    }
    const std::array runs{find_run(command.paths[0]), find_run(command.paths[1])};
    const std::array wanted{command.iteration, command.other ? command.other : command.iteration};
    std::array<std::vector<Snapshot>, 2> snapshots;
    std::array<bool, 2> is_single{};  // The user has pointed at one iteration.
    for (const std::size_t side : {0, 1}) {
        snapshots[side] =
            wanted[side] ? std::vector{runs[side].select(wanted[side])} : runs[side].snapshots();
        is_single[side] = wanted[side] || (runs[side].is_file() && snapshots[side].size() == 1);
    }

    diff::Differ differ(command);
    if (is_single[0] && is_single[1]) {
        differ.compare_snapshots({snapshots[0][0], snapshots[1][0]}, "");
        return differ.finish();
    }
    std::map<std::uint64_t, diff::Sides<Snapshot>> pairs;
    for (const std::size_t side : {0, 1}) {
        for (const Snapshot& snapshot : snapshots[side]) {
            if (!snapshot.iteration) {
                throw UsageError(in_quotes(command.paths[side]) + " has no iterations; name one " +
                                 "file of " + in_quotes(command.paths[1 - side]));
            }
            pairs[*snapshot.iteration][side] = snapshot;
        }
    }
    for (const auto& [id, sides] : pairs) {
        differ.compare_snapshots(sides, "iteration " + std::to_string(id));
    }
    std::map<std::string, diff::Sides<Snapshot>> histories;
    if (command.names.empty() && !is_single[0] && !is_single[1]) {
        for (const std::size_t side : {0, 1}) {
            for (const auto& [name, file] : histories_of(runs[side])) {
                histories[name][side] = Snapshot{file};
            }
        }
    }
    for (const auto& [name, sides] : histories) {
        differ.compare_snapshots(sides, "history " + name);
    }
    return differ.finish();
}

}  // namespace cistern::program
