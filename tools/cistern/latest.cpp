/// \file
/// `cistern latest`.
#include "checker.hpp"
#include "commands.hpp"
#include "read/series/contents.hpp"
#include "read/series/runs.hpp"
#include "terminal.hpp"

#include <iostream>

namespace cistern::program {
namespace {

/// Nothing if there is no iteration. \throws FormatError if there are some, but none will do.
std::optional<StoredFile> find_latest(const Latest& command) {
    if (look_at(command.path).runs.empty()) {
        return std::nullopt;
    }
    const Run run = find_run(command.path);
    if (run.iterations().empty()) {
        return std::nullopt;
    }
    const series::Listing listing(run.name());
    const Snapshot newest = run.newest([&](const Snapshot& each) {
        return series::is_of_other_series(listing, *each.iteration)
                   ? "its file belongs to another series"
                   : damage_of(each, command.verified);
    });
    if (const auto conflict = series::Runs(listing).conflict(*newest.iteration)) {
        throw UsageError(*conflict);
    }
    std::optional<StoredFile> file = StoredFile::at(newest.file, newest.iteration);
    if (file) {
        file->bytes += subfile_bytes(newest.file);
    }
    return file;
}

}  // namespace

Status run(const Latest& command) {
    const std::optional<StoredFile> latest = find_latest(command);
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
