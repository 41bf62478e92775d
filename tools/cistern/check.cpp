/// \file
/// `cistern check`, and the verification that `latest` and `prune` share with it.
#include "checker.hpp"
#include "names.hpp"
#include "pieces.hpp"
#include "read/series/subfiles.hpp"
#include "read/source.hpp"
#include "read/verify.hpp"
#include "terminal.hpp"

#include <cistern/error.hpp>

namespace cistern::program {
namespace {

/// A file that lacks the iteration in its name is damaged. One that has gone meanwhile is not.
Reader open_as_named(const Snapshot& snapshot) {
    try {
        return snapshot.open();
    } catch (const NotFoundError& error) {
        if (!snapshot.iteration ||
            !std::ranges::binary_search(snapshot.series->iterations(), *snapshot.iteration)) {
            throw;
        }
        throw FormatError(error.what());
    }
}

using Names = std::vector<std::string>;

class Checker {
public:
    CheckReport check(const std::vector<Snapshot>& snapshots, bool whole_files) && {
        for (const Snapshot& snapshot : snapshots) {
            snapshot_ = whole_files ? Snapshot{snapshot.file} : snapshot;
            attempt("", [&] {
                if (whole_files) {
                    check_objects(snapshot_.open(), snapshots.size(), true);
                    static_cast<void>(open_as_named(snapshot));
                } else {
                    check_objects(open_as_named(snapshot), snapshots.size(), false);
                }
            });
            ++report_.files;
        }
        progress_.clear();
        return std::move(report_);
    }

private:
    /// Notes a failure of `work`, so that one damaged object does not hide the next.
    void attempt(const std::string& object, const std::function<void()>& work) {
        try {
            work();
        } catch (const Error& error) {
            (error.code() == ErrorCode::format ? report_.damaged : report_.unreadable)
                .push_back({snapshot_.file, object, error.what()});
        }
    }

    /// Sealed values are only noted at first, and then read in the order of the file.
    void check_objects(const Reader& reader, std::size_t file_count, bool whole_file) {
        const std::size_t damaged_before = report_.damaged.size();
        sealed_ = {};
        sealed_names_.clear();
        if (!reader.is_sealed()) {
            report_.unsealed.push_back(snapshot_.file);
        }
        for (const std::filesystem::path& subfile : series::subfiles_of(snapshot_.file, reader)) {
            Outcome reported_below;
            cistern::attempt(reported_below, [&] {
                if (!Reader::open_file(subfile).is_sealed()) {
                    report_.unsealed.push_back(subfile);
                }
            });
        }
        const std::vector<LinkInfo> links = reader.links("");
        for (std::size_t i = 0; i < links.size(); ++i) {
            progress_.begin_step(report_.files * links.size() + i, file_count * links.size());
            if (links[i].target == LinkInfo::Target::known_group) {
                check_reuse(reader, links[i], links);
            } else {
                check_link(reader, links[i]);
            }
        }
        const reader::Source& source = reader::Source::of(reader);
        if (whole_file) {
            sealed_.add(source.file());
        }
        const reader::SealedBytes::ByFile damage = sealed_.find_damage();
        for (const std::string& name : damage.empty() ? Names() : sealed_names_) {
            const std::string hit = describe_damage(*source.tree().dataset(name), damage);
            if (!hit.empty()) {
                report_.damaged.push_back({snapshot_.file, snapshot_.absolute(name), hit});
                --report_.datasets;
            }
        }
        if (report_.damaged.size() == damaged_before) {
            reader::expect_no_damage(damage);  // No object has those bytes.
        }
    }

    /// The group's members are read under its other name. But if this name is an iteration's link
    /// to what it reuses, only opening them through it tells whether they have since been changed.
    void check_reuse(const Reader& reader, const LinkInfo& group,
                     const std::vector<LinkInfo>& links) {
        const std::string prefix = group.same_as + '/';
        const bool is_cycle = group.same_as.empty() || group.path.starts_with(prefix);
        if (group.kind == LinkInfo::Kind::hard || is_cycle) {
            return;
        }
        for (auto member = std::ranges::lower_bound(links, prefix, {}, &LinkInfo::path);
             member != links.end() && member->path.starts_with(prefix); ++member) {
            if (member->target == LinkInfo::Target::dataset) {
                const std::string name =
                    joined_path(group.path, member->path.substr(prefix.size()));
                attempt(snapshot_.absolute(name), [&] { static_cast<void>(reader.info(name)); });
            }
        }
    }

    void check_link(const Reader& reader, const LinkInfo& link) {
        const std::string object = snapshot_.absolute(link.path);
        if (const std::string problem = problem_of(link); !problem.empty()) {
            auto& losses =
                link.target == LinkInfo::Target::unreadable ? report_.unreadable : report_.damaged;
            (is_loss(link) ? losses : report_.skipped).push_back({snapshot_.file, object, problem});
            return;
        }
        attempt(object, [&] {
            reader::verify_attributes(reader, link.path);
            if (link.target == LinkInfo::Target::dataset) {
                check_dataset(reader, link.path);
            }
        });
    }

    void check_dataset(const Reader& reader, const std::string& name) {
        const DatasetInfo info = series::info_with_subfiles(reader, name);
        const reader::Source& source = reader::Source::of(reader);
        if (source.run([&] { return "check " + quote(name); },
                       [&] { return sealed_.add(*source.tree().dataset(name)); })) {
            sealed_names_.push_back(name);
        } else {
            for_each_piece(info, coverage_of(reader, name, info),
                           [&](const Box& piece, double done) {
                               reader::verify_values(reader, name, piece);
                               progress_.show(done);
                           });
        }
        if (info.type.kind() == Type::Kind::other) {
            report_.skipped.push_back(
                {snapshot_.file, snapshot_.absolute(name),
                 "its values, of type " + info.type.name() + ", were read but not interpreted"});
        }
        ++report_.datasets;
        report_.with_checksum += has_checksum(info) ? 1 : 0;
        report_.stored_bytes += info.stored_bytes;
    }

    CheckReport report_;
    Progress progress_{"Checking"};
    Snapshot snapshot_;
    reader::SealedBytes sealed_;  ///< Of that snapshot,
    Names sealed_names_;          ///< and the datasets that it has all values of.
};

}  // namespace

CheckReport check_all(const std::vector<Snapshot>& snapshots, bool whole_files) {
    return Checker().check(snapshots, whole_files);
}

namespace {

std::string first_finding(const CheckReport& report) {
    const auto& findings = report.damaged.empty() ? report.unreadable : report.damaged;
    if (findings.empty()) {
        return {};
    }
    const CheckReport::Finding& first = findings.front();
    // A reader's own errors name the file, but those about a link do not.
    const bool names_file = first.message.find(first.file.filename()) != std::string::npos;
    return names_file ? first.message
                      : first.file.string() + ": " + first.object + ": " + first.message;
}

}  // namespace

std::string verify(const Snapshot& snapshot) { return first_finding(check_all({snapshot}, false)); }

std::string damage_of(const Snapshot& snapshot, bool reads_all) {
    try {
        static_cast<void>(open_as_named(snapshot));
        series::check_subfiles_exist(snapshot.file);
    } catch (const Error& error) {
        if (error.code() != ErrorCode::format) {
            throw;
        }
        return error.what();
    }
    const CheckReport report = reads_all ? check_all({snapshot}, false) : CheckReport();
    if (report.damaged.empty() && !report.unreadable.empty()) {
        throw Error(first_finding(report));
    }
    return first_finding(report);
}

Status run(const Check& command) {
    const CheckReport report = check_all(find_files(command.paths, command.iteration), true);
    print(report, command.json);
    if (!report.damaged.empty()) {
        return Status::negative;
    }
    return report.unreadable.empty() ? Status::success : Status::failure;
}

}  // namespace cistern::program
