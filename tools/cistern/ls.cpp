/// \file
/// `cistern ls`.
#include "base/threads.hpp"
#include "commands.hpp"
#include "contents.hpp"
#include "input.hpp"
#include "read/series/runs.hpp"
#include "read/series/subfiles.hpp"
#include "read/source.hpp"
#include "reports.hpp"
#include "terminal.hpp"

namespace cistern::program {
namespace {

/// What `ls` learns of a file, which it opens at most once.
struct Finding {
    Snapshot snapshot;
    std::optional<StoredFile> file = {};       ///< Nothing if it has gone.
    std::optional<series::RunMark> mark = {};  ///< Of an iteration that opens.
};

void look_inside(Finding& finding) {
    const Snapshot& snapshot = finding.snapshot;
    std::optional<Reader> reader;
    try {
        reader = snapshot.iteration
                     ? reader::open_iteration(snapshot.file, *snapshot.iteration).reader
                     : Reader::open_file(snapshot.file);
        const std::vector<std::filesystem::path> subfiles =
            series::subfiles_of(snapshot.file, *reader);
        const sys::Identity& identity = reader::Source::of(*reader).file().disk().identity();
        finding.file = {snapshot.file, snapshot.iteration, identity.size + bytes_of(subfiles),
                        static_cast<std::time_t>(identity.modified_ns / 1'000'000'000)};
        finding.file->is_sealed = reader->is_sealed();
        finding.mark = series::mark_of(*reader);
        series::check_subfiles_exist(snapshot.file, subfiles);
    } catch (const Error& error) {
        finding.file =
            finding.file ? finding.file : StoredFile::at(snapshot.file, snapshot.iteration);
        if (finding.file) {
            finding.file->fault = error.what();
        }
    }
}

Finding look_at_file(Snapshot snapshot, bool open) {
    Finding finding{std::move(snapshot)};
    if (open) {
        look_inside(finding);
    } else {
        finding.file = StoredFile::at(finding.snapshot.file, finding.snapshot.iteration);
    }
    return finding;
}

void add_if_present(std::vector<StoredFile>& files, Finding finding) {
    if (!finding.file) {
        warn("left out " + in_quotes(finding.snapshot.file.string()) + ": it has gone");
        return;
    }
    if (!finding.file->fault.empty()) {
        warn(finding.file->fault);
    }
    files.push_back(std::move(*finding.file));
}

std::vector<StoredFile> list_iterations(const Run& run, bool open) {
    const std::vector<std::uint64_t> ids = run.iterations();
    std::vector<Finding> findings(ids.size());
    parallel_for(ids.size(), default_threads(), [&](std::size_t index, std::size_t /*slot*/) {
        findings[index] = look_at_file(run.at(ids[index]), open);
    });
    series::Runs runs{series::Pattern(run.name())};
    for (const Finding& finding : findings) {
        runs.add(*finding.snapshot.iteration, finding.mark);
    }
    runs.warn_of_conflict();
    std::vector<StoredFile> files;
    for (Finding& finding : findings) {
        add_if_present(files, std::move(finding));
    }
    return files;
}

SeriesListing list_runs(const Found& found, bool open) {
    SeriesListing listing;
    for (const Run& run : found.runs) {
        if (run.is_file()) {
            if (open) {
                run.warn_of_two_runs();
            }
            add_if_present(listing.files, look_at_file({run.name()}, open));
            continue;
        }
        listing.series.push_back({run.name().string(), list_iterations(run, open)});
        for (const std::filesystem::path& file : set_aside_files(run)) {
            add_if_present(listing.set_aside, look_at_file({file}, false));
        }
    }
    for (const std::filesystem::path& leftover : found.leftovers) {
        add_if_present(listing.leftovers, look_at_file({leftover}, false));
    }
    return listing;
}

FileListing list_contents(const Snapshot& snapshot, bool with_attributes, Remarks& remarks) {
    const Reader reader = snapshot.open();
    const auto shown = [&](const std::string& path) {
        return !snapshot.iteration ? snapshot.absolute(path) : path.empty() ? "." : path;
    };
    FileListing listing{snapshot.file, snapshot.iteration, {}, reader.is_sealed()};
    for (const LinkInfo& link : reader.links("")) {
        FileListing::Entry entry{link, std::nullopt, {}};
        entry.link.path = shown(link.path);
        entry.link.same_as = shown(link.same_as);
        const auto describe = [&] {
            if (link.target == LinkInfo::Target::dataset) {
                entry.dataset = series::info_with_subfiles(reader, link.path);
                entry.changes = changes_of(reader, link.path, *entry.dataset);
            }
            if (with_attributes && problem_of(link).empty()) {
                entry.attributes = read_attributes(reader, link.path);
            }
        };
        if (!link.fault.empty()) {
            remarks.lose(entry.link.path, link.fault);
        } else if (remarks.attempt(entry.link.path, describe)) {
            listing.entries.push_back(std::move(entry));
        }
    }
    return listing;
}

}  // namespace

Status run(const Ls& command) {
    if (!command.iteration && !std::filesystem::is_regular_file(command.path)) {
        print(list_runs(find_all(command.path), !command.no_open), command.json);
        return Status::success;
    }
    const Snapshot snapshot = command.iteration ? find_run(command.path).select(command.iteration)
                                                : Snapshot{command.path};
    if (!command.iteration) {
        Run::of_file(command.path).warn_of_two_runs();
    }
    Remarks remarks;
    print(list_contents(snapshot, !command.no_attributes, remarks), command.json);
    return remarks.print();
}

}  // namespace cistern::program
