/// \file
/// `cistern ls`.
#include "commands.hpp"
#include "contents.hpp"
#include "input.hpp"
#include "reports.hpp"
#include "terminal.hpp"

namespace cistern::program {
namespace {

void add_if_present(std::vector<StoredFile>& files, const Snapshot& snapshot, bool open) {
    std::optional<StoredFile> found = StoredFile::at(snapshot.file, snapshot.iteration);
    if (!found) {
        warn("left out " + in_quotes(snapshot.file.string()) + ": it has gone");
        return;
    }
    if (open) {
        found->bytes += subfile_bytes(snapshot.file);
    }
    found->fault = open ? failure_to_open(snapshot) : "";
    if (!found->fault.empty()) {
        warn(found->fault);
    }
    files.push_back(std::move(*found));
}

SeriesListing list_runs(const Found& found, bool open) {
    SeriesListing listing;
    for (const Run& run : found.runs) {
        if (open) {
            run.warn_of_two_runs();
        }
        if (run.is_file()) {
            add_if_present(listing.files, {run.name()}, open);
            continue;
        }
        listing.series.push_back({run.name().string(), {}});
        for (const std::uint64_t id : run.iterations()) {
            add_if_present(listing.series.back().iterations, run.at(id), open);
        }
        for (const std::filesystem::path& file : set_aside_files(run)) {
            add_if_present(listing.set_aside, {file}, false);
        }
    }
    for (const std::filesystem::path& leftover : found.leftovers) {
        add_if_present(listing.leftovers, {leftover}, false);
    }
    return listing;
}

FileListing list_contents(const Snapshot& snapshot, bool with_attributes, Remarks& remarks) {
    const Reader reader = snapshot.open();
    const auto shown = [&](const std::string& path) {
        return !snapshot.iteration ? snapshot.absolute(path) : path.empty() ? "." : path;
    };
    FileListing listing{snapshot.file, snapshot.iteration, {}};
    for (const Link& link : Inspector(reader).links("")) {
        FileListing::Entry entry{link, std::nullopt, {}};
        entry.link.path = shown(link.path);
        entry.link.same_as = shown(link.same_as);
        const auto describe = [&] {
            if (link.target == Link::Target::dataset) {
                entry.dataset = Inspector(reader).info_with_subfiles(link.path);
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
