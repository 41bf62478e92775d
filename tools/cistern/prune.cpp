/// \file
/// `cistern prune`.
#include "commands.hpp"
#include "input.hpp"
#include "reports.hpp"
#include "terminal.hpp"

#include <cistern/error.hpp>

namespace cistern::program {
namespace {

/// Old iterations may be all that is left if none of those that stay can be opened.
void require_sound_survivor(const Run& run, std::span<const std::uint64_t> survivors) {
    std::string cause;
    for (const std::uint64_t id : survivors) {
        try {
            static_cast<void>(run.series()->read(id));
            return;
        } catch (const Error& error) {
            cause = error.what();
        }
    }
    throw FormatError("nothing removed, as no iteration that would stay can be opened: " + cause);
}

std::vector<StoredFile> old_iterations(const Run& run, const Prune& command) {
    const std::vector<std::uint64_t> ids = run.iterations();
    if (ids.size() <= command.keep.value_or(ids.size())) {
        return {};
    }
    require_sound_survivor(run, std::span(ids).last(*command.keep));
    std::vector<StoredFile> old;
    for (const std::uint64_t id : std::span(ids).first(ids.size() - *command.keep)) {
        std::optional<StoredFile> file = StoredFile::at(run.series()->file(id), id);
        if (file && (!command.every || id % *command.every != 0)) {
            file->bytes = run.is_file() ? 0 : file->bytes;  // HDF5 does not shrink a file.
            old.push_back(*file);
        }
    }
    return old;
}

}  // namespace

Status run(const Prune& command) {
    const Found found = find_all(command.path);
    PruneReport report{command.dry_run, {}, {}};
    for (const std::filesystem::path& leftover : found.leftovers) {
        if (const std::optional<StoredFile> file = StoredFile::at(leftover)) {
            report.leftovers.push_back(*file);
        }
    }
    std::optional<Run> input;
    if (command.keep && !found.runs.empty()) {
        input = find_run(command.path);
        report.iterations = old_iterations(*input, command);
    }
    if (!command.dry_run) {
        Progress progress("Removing");
        for (std::size_t i = 0; i < report.iterations.size(); ++i) {
            progress.begin_step(i, report.iterations.size());
            input->series()->remove(*report.iterations[i].iteration);
        }
        for (const StoredFile& leftover : report.leftovers) {
            std::filesystem::remove(leftover.file);
        }
    }
    print(report, command.json);
    return Status::success;
}

}  // namespace cistern::program
