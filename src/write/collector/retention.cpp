#include "write/collector/retention.hpp"

#include "base/failure.hpp"
#include "base/message.hpp"
#include "hdf5/types.hpp"
#include "read/history.hpp"
#include "read/open.hpp"
#include "read/series/contents.hpp"
#include "read/series/subfiles.hpp"
#include "write/collector/auditor.hpp"
#include "write/series/lock.hpp"
#include "write/transport/local_file.hpp"

#include <algorithm>

namespace cistern::collector {
namespace {

using Ids = std::vector<std::uint64_t>;

Reader open(const series::Catalog& catalog, std::uint64_t id) {
    return reader::open_iteration(catalog.file(id), id).reader;
}

/// A file's name is no proof of an iteration: a failed copy, for one, leaves an empty file.
bool is_good(const series::Catalog& catalog, const Auditor& auditor, std::uint64_t id) {
    try {
        if (series::is_of_other_series(catalog, id)) {
            return false;
        }
        const Reader file = open(catalog, id);
        for (const auto& [path, origin] :
             series::reuse_list_of(catalog.file(id), id).value_or(reader::ReuseList())) {
            static_cast<void>(file.contains(path));  // Throws if the original is gone.
        }
        series::check_subfiles_exist(catalog.file(id));
        auditor.audit(file, id);
        return true;
    } catch (const ChangedError&) {
        throw;
    } catch (const Error& error) {
        warn(concat("keep_last does not count iteration ", id, ": ", error.what()));
        return false;
    }
}

/// What has expired with a commit, and the good iterations that take its place.
series::Removal plan_removal(const series::Catalog& catalog, const Auditor& auditor,
                             const Options& options, const Commit& commit) {
    series::Removal removal{.ids = {}, .kept = {{commit.id, commit.file}}, .frees_space = false};
    catalog.ledger().refresh();
    const series::IdSet& all = catalog.ledger().iterations();
    Ids ids(all.begin(), all.lower_bound(commit.id));
    for (const std::size_t wanted = options.keep_last.value(); removal.kept.size() < wanted;
         ids.pop_back()) {
        if (ids.size() <= wanted - removal.kept.size()) {
            return removal;
        }
        const auto version = sys::identity_if_any(catalog.file(ids.back()));
        if (version && is_good(catalog, auditor, ids.back())) {
            removal.kept.emplace(ids.back(), version);
        }
    }
    if (const auto every = options.keep_every) {
        std::erase_if(ids, [&](std::uint64_t id) { return id % *every == 0; });
    }
    removal.ids = std::move(ids);
    // Such an iteration has just been reused, is open in another program, or is none of ours.
    removal.on_refusal = [](std::uint64_t /*id*/, const Error& error) {
        if (error.code() != ErrorCode::usage &&
            dynamic_cast<const series::BusyError*>(&error) == nullptr) {
            throw;
        }
    };
    return removal;
}

void check_dataset(const Reader& file, const std::string& name, const Type& type,
                   const Storage& storage, bool may_be_virtual) {
    const auto expect = [&](const char* what, const auto& committed, const auto& found) {
        if (committed != found) {
            throw FormatError(concat("dataset ", quote(name), ": expected ", what, ' ', committed,
                                     ", found ", found));
        }
    };
    const DatasetInfo info = file.info(name);
    if (info.type != type) {
        // Some types have another name once stored: a struct of `r` and `i` is a complex number.
        expect("the type", h5::describe(h5::to_hdf5(type)), info.type);
    }
    expect("the shape", storage.shape, info.shape);
    if (!may_be_virtual || !info.chunks.empty()) {
        expect("chunks of", storage.chunk, info.chunks);
        expect("a number of filters of", storage.pipeline.size(), info.filters.size());
    }
    // This walks the chunk index, and fails for storage that does not lie within the file.
    static_cast<void>(file.blocks(name));
}

void check_subfile(const std::filesystem::path& path) {
    static_cast<void>(transport::open_shared(path));  // Another node may only just have made it.
    const Reader subfile(reader::open_whole_file(path, 1));
    for (const std::string& name : subfile.datasets()) {
        static_cast<void>(subfile.blocks(name));
    }
}

/// Links may lead nowhere, and are left alone unless this commit has made them. A dataset that this
/// commit has not named may have changed all the same, under another of its names, so only its
/// chunk index is checked.
void check_structure(const series::Catalog& catalog, std::uint64_t id, const Options& options,
                     const plan::Inventory& committed) {
    const Reader file = open(catalog, id);
    std::ranges::for_each(series::subfiles_of(catalog.file(id)), check_subfile);
    const bool may_be_virtual = options.subfiles.value_or(Subfiles()) != Subfiles();
    using Kind = plan::ExistingObject::Kind;
    for (const auto& [name, node] : committed.nodes()) {
        if (node.type && node.is_inherited) {
            static_cast<void>(file.blocks(name));
        } else if (node.type) {
            check_dataset(file, name, *node.type, node.storage, may_be_virtual);
        } else if ((node.kind == Kind::group || node.kind == Kind::dataset ||
                    (node.kind == Kind::link && !node.is_inherited)) &&
                   !file.contains(name)) {
            throw FormatError(concat(quote(name), " is missing"));
        }
    }
}

/// What is set aside cannot count as a good iteration at the next commit either. Returns false if
/// another job has changed the file since the commit, so that it proves nothing.
bool prove(const series::Catalog& catalog, const Auditor& auditor, const Options& options,
           const Commit& commit) {
    const std::uint64_t id = commit.id;
    Outcome outcome;
    attempt(outcome, [&] {
        check_structure(catalog, id, options, commit.contents);
        auditor.audit(open(catalog, id), id);
    });
    if (!outcome) {
        return true;
    }
    if (sys::identity_if_any(catalog.file(id)) != commit.file) {
        return false;
    }
    if (outcome->cause == ErrorCode::format || outcome->cause == ErrorCode::not_found) {
        throw FormatError(concat("iteration ", id, " does not read back as it was written, so ",
                                 "nothing was deleted, and ",
                                 try_to_set_aside(catalog, {{id, commit.file}}).at(id), ": ",
                                 outcome->message));
    }
    outcome->in(concat("iteration ", id, " is committed, but keep_last could not check it"))
        .raise();
}

/// Runs `work`, and returns false if another job gets in its way.
template <class Work>
bool unless_disturbed(std::uint64_t id, Work work) {
    try {
        work();
        return true;
    } catch (const ChangedError&) {
        return false;
    } catch (const series::BusyError&) {
        return false;
    } catch (...) {
        Failure::current()
            .in(concat("iteration ", id, " is committed, but keep_last failed"))
            .raise();
    }
}

void delete_expired(const series::Catalog& catalog, const Auditor& auditor, const Options& options,
                    const Commit& commit) {
    series::Removal removal;
    Outcome doubt;
    const bool is_planned = unless_disturbed(commit.id, [&] {
        removal = plan_removal(catalog, auditor, options, commit);
        if (const Ids expired = removal.ids; !expired.empty()) {
            removal.ids = series::removable(catalog, expired);
            doubt = catalog.ledger().doubt_about(expired.front(),
                                                 {removal.ids.begin(), removal.ids.end()});
        }
    });
    if (!is_planned || (removal.ids.empty() && !doubt) ||
        !prove(catalog, auditor, options, commit)) {
        return;
    }
    if (doubt) {
        warn("keep_last spares what lies below a file that it cannot read: " + doubt->message);
    }
    unless_disturbed(commit.id, [&] { series::remove(catalog, removal); });
}

}  // namespace

std::map<std::uint64_t, std::string> try_to_set_aside(const series::Catalog& catalog,
                                                      const series::Versions& damaged) {
    std::map<std::uint64_t, std::string> names;
    Outcome outcome;
    attempt(outcome, [&] { names = series::set_aside(catalog, damaged); });
    std::map<std::uint64_t, std::string> clauses;
    for (const auto& entry : damaged) {
        clauses[entry.first] = outcome
                                   ? concat("it could not be set aside (", outcome->message, ")")
                                   : "it was set aside as " + quote(names.at(entry.first));
    }
    return clauses;
}

void apply_retention(const comm::Communicator& comm, const Settings& settings,
                     const Commit& commit) {
    if (settings.options().keep_last) {
        const Auditor auditor(comm, settings.catalog());
        auditor.run(
            [&] { delete_expired(settings.catalog(), auditor, settings.options(), commit); });
    }
}

}  // namespace cistern::collector
