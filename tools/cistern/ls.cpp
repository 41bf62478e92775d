/// \file
/// `cistern ls` and `cistern latest`.
#include "commands.hpp"
#include "input.hpp"
#include "reports.hpp"
#include "terminal.hpp"

#include <iostream>

namespace cistern::program {
namespace {

void add_if_present(std::vector<StoredFile>& files, const std::filesystem::path& file,
                    Iteration iteration = {}) {
    if (std::optional<StoredFile> found = StoredFile::at(file, iteration)) {
        files.push_back(std::move(*found));
    }
}

SeriesListing list_runs(const Found& found) {
    SeriesListing listing;
    for (const Run& run : found.runs) {
        if (run.is_file()) {
            add_if_present(listing.files, run.name());
            continue;
        }
        listing.series.push_back({run.name().string(), {}});
        for (const std::uint64_t id : run.iterations()) {
            add_if_present(listing.series.back().iterations, run.series()->file(id), id);
        }
    }
    for (const std::filesystem::path& leftover : found.leftovers) {
        add_if_present(listing.leftovers, leftover);
    }
    return listing;
}

FileListing list_contents(const Snapshot& snapshot, bool with_attributes) {
    const Reader reader = snapshot.open();
    FileListing listing{snapshot.file, snapshot.iteration, {{"", std::nullopt, {}}}};
    for (const std::string& name : reader.groups()) {
        listing.entries.push_back({name, std::nullopt, {}});
    }
    for (const std::string& name : reader.datasets()) {
        listing.entries.push_back({name, reader.info(name), {}});
    }
    std::ranges::sort(listing.entries, {}, &FileListing::Entry::name);
    for (FileListing::Entry& entry : listing.entries) {
        if (with_attributes) {
            entry.attributes = read_attributes(reader, entry.name);
        }
        if (!snapshot.iteration) {
            entry.name = snapshot.absolute(entry.name);
        } else if (entry.name.empty()) {
            entry.name += '.';
        }
    }
    return listing;
}

std::optional<StoredFile> find_latest(const std::string& path) {
    if (look_at(path).runs.empty()) {
        return std::nullopt;
    }
    const Run run = find_run(path);
    const std::vector<std::uint64_t> ids = run.iterations();
    return ids.empty() ? std::nullopt : StoredFile::at(run.series()->file(ids.back()), ids.back());
}

}  // namespace

Status run(const Ls& command) {
    if (command.iteration) {
        const Snapshot snapshot = find_run(command.path).select(command.iteration);
        print(list_contents(snapshot, !command.no_attributes), command.json);
    } else if (std::filesystem::is_regular_file(command.path)) {
        print(list_contents({command.path}, !command.no_attributes), command.json);
    } else {
        print(list_runs(find_all(command.path)), command.json);
    }
    return Status::success;
}

Status run(const Latest& command) {
    const std::optional<StoredFile> latest = find_latest(command.path);
    if (command.json) {
        print_json(latest);
    } else if (latest) {
        std::cout << (command.file ? latest->file.string() : std::to_string(*latest->iteration))
                  << '\n';
    }
    if (!latest) {
        warn(in_quotes(command.path) + " has no committed iteration");
    }
    return latest ? Status::success : Status::negative;
}

}  // namespace cistern::program
