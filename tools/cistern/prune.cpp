/// \file
/// `cistern prune`.
#include "checker.hpp"
#include "commands.hpp"
#include "read/series/contents.hpp"
#include "read/series/runs.hpp"
#include "read/series/temporary.hpp"
#include "terminal.hpp"
#include "write/series/removal.hpp"

#include <cistern/error.hpp>

#include <algorithm>
#include <map>
#include <ranges>

namespace cistern::program {
namespace {

struct Plan {
    std::vector<std::uint64_t> removable;  ///< Ascending.
    std::vector<std::string> faults;       ///< Of the iterations that were to be kept.
    series::Versions kept;                 ///< Those that have been found sound.
};

/// Why an iteration cannot be relied on; empty if it can.
using Judge = std::function<std::string(std::uint64_t)>;

/// An iteration that is to be kept, but has a fault, stays too. It does not count, so the next
/// older one is kept in its place.
Plan make_plan(const std::vector<std::uint64_t>& ids, const Prune& command, const Judge& judge) {
    Plan plan;
    std::uint64_t wanted = command.keep.value_or(ids.size());
    for (const std::uint64_t id : std::views::reverse(ids)) {
        if (command.every && id % *command.every == 0) {
            wanted = std::max<std::uint64_t>(wanted, 1);
        }
        if (wanted == 0) {
            plan.removable.push_back(id);
        } else if (const std::string fault = judge(id); fault.empty()) {
            --wanted;
        } else {
            plan.faults.push_back("iteration " + std::to_string(id) +
                                  " does not count as kept: " + fault);
        }
    }
    std::ranges::reverse(plan.removable);
    return plan;
}

/// Reads an iteration, and notes its version if it is sound. Otherwise returns why it is not.
std::string verify_kept(const Run& run, const series::Catalog& catalog, std::uint64_t id,
                        series::Versions& kept) {
    const std::optional<sys::Identity> version = sys::identity_if_any(run.at(id).file);
    std::string fault = verify(run.at(id));
    if (fault.empty() && series::is_of_other_series(catalog, id)) {
        fault = "its file belongs to another series";
    }
    if (fault.empty()) {
        kept.emplace(id, version);
    }
    return fault;
}

/// Reads the iterations that stay, unless none would go in any case.
Plan plan_to_keep(const Run& run, const series::Catalog& catalog, const Prune& command) {
    const std::vector<std::uint64_t> ids = run.iterations();
    if (make_plan(ids, command, [](std::uint64_t) { return std::string(); }).removable.empty()) {
        return {};
    }
    run.warn_of_two_runs();
    series::Versions kept;
    Plan plan = make_plan(ids, command,
                          [&](std::uint64_t id) { return verify_kept(run, catalog, id, kept); });
    if (plan.removable.empty()) {
        std::for_each(plan.faults.begin(), plan.faults.end() - 1, warn);
        throw FormatError("nothing removed, as " + plan.faults.back());
    }
    return {series::removable(catalog, plan.removable), plan.faults, kept};
}

Plan plan_to_follow(const Run& run, const series::Catalog& catalog, std::uint64_t id) {
    Plan plan;
    if (const std::string fault = verify_kept(run, catalog, *run.select(id).iteration, plan.kept);
        !fault.empty()) {
        throw FormatError("nothing removed, as iteration " + std::to_string(id) +
                          " is not sound: " + fault);
    }
    plan.removable = series::Runs(catalog).written_below(id);
    std::ranges::copy_if(run.iterations(), std::back_inserter(plan.removable),
                         [&](std::uint64_t other) { return other > id; });
    std::ranges::reverse(plan.removable);  // Users go before their originals.
    return plan;
}

/// Returns those that have gone, or would go.
std::vector<StoredFile> remove_iterations(const Run& run, const series::Catalog& catalog,
                                          const Plan& plan, bool dry_run, Remarks& remarks) {
    std::map<std::uint64_t, StoredFile> files;
    for (const std::uint64_t id : plan.removable) {
        std::optional<StoredFile> file = StoredFile::at(run.at(id).file, id);
        const auto check_contents = [&] { series::refuse_foreign("remove", file->file, id); };
        if (file && (run.is_file() || !dry_run || remarks.attempt(file->file, check_contents))) {
            // HDF5 does not shrink a file.
            file->bytes = run.is_file() ? 0 : file->bytes + subfile_bytes(file->file);
            files.emplace(id, *file);
        }
    }
    const auto report = [&](std::uint64_t id, const Error& error) {
        remarks.lose(run.at(id).file, error.what());
    };
    const std::vector<std::uint64_t> gone =
        dry_run ? plan.removable
                : series::remove(catalog,
                                 {.ids = plan.removable, .kept = plan.kept, .on_refusal = report});
    std::vector<StoredFile> removed;
    for (const std::uint64_t id : gone) {
        if (const auto file = files.find(id); file != files.end()) {
            removed.push_back(file->second);
        }
    }
    return removed;
}

}  // namespace

Status run(const Prune& command) {
    const Found found = find_all(command.path);
    PruneReport report{command.dry_run, {}, {}};
    Remarks failures;
    Plan plan;
    if (command.follow || (command.keep && !found.runs.empty())) {
        const Run input = find_run(command.path);
        if (input.series()) {
            const series::Catalog catalog(input.name());
            plan = command.follow ? plan_to_follow(input, catalog, *command.follow)
                                  : plan_to_keep(input, catalog, command);
            std::ranges::for_each(plan.faults, warn);
            report.iterations = remove_iterations(input, catalog, plan, command.dry_run, failures);
        }
    }
    for (const std::filesystem::path& leftover : found.leftovers) {
        failures.attempt(leftover, [&] {
            const std::optional<StoredFile> file = StoredFile::at(leftover);
            if (file && (command.dry_run || series::remove_leftover(leftover))) {
                report.leftovers.push_back(*file);
            }
        });
    }
    print(report, command.json);
    if (failures.print() != Status::success) {
        return Status::failure;
    }
    return plan.faults.empty() ? Status::success : Status::negative;
}

}  // namespace cistern::program
