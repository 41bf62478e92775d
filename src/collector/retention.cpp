#include "collector/retention.hpp"

#include "core/failure.hpp"
#include "core/message.hpp"
#include "h5/types.hpp"
#include "reader/open.hpp"
#include "series/dependents.hpp"
#include "series/subfiles.hpp"
#include "transport/local_file.hpp"

#include <algorithm>

namespace cistern::collector {
namespace {

using Ids = std::vector<std::uint64_t>;

Reader open(const series::Catalog& catalog, std::uint64_t id) {
    return reader::open_iteration(catalog.file(id), id, std::make_shared<h5::HandleManager>(1))
        .reader;
}

/// A file's name is no proof of an iteration: a failed copy, for one, leaves an empty file.
bool opens(const series::Catalog& catalog, std::uint64_t id) {
    try {
        const Reader file = open(catalog, id);
        for (const auto& [path, origin] :
             series::reuse_record_of(catalog, id).value_or(h5::ReuseRecord())) {
            static_cast<void>(file.contains(path));  // Throws if the original is gone.
        }
        series::check_subfiles_exist(catalog.file(id));
        return true;
    } catch (const Error& error) {
        warn(concat("keep_last does not count iteration ", id, ": ", error.what()));
        return false;
    }
}

/// The iterations that are older than the last `count` good ones up to `newest`, ascending.
Ids older_than_last(const series::Catalog& catalog, std::size_t count, std::uint64_t newest) {
    Ids ids = catalog.iterations();
    ids.erase(std::ranges::lower_bound(ids, newest), ids.end());
    for (std::size_t missing = count - 1; missing > 0; ids.pop_back()) {
        if (ids.size() <= missing) {
            return {};
        }
        missing -= opens(catalog, ids.back()) ? 1U : 0U;
    }
    return ids;
}

/// Takes out of `expired` what must stay however old it is. Every such reason belongs here.
void spare(Ids& expired, const series::Catalog& catalog, const Options& options) {
    if (const auto every = options.keep_every) {
        std::erase_if(expired, [&](std::uint64_t id) { return id % *every == 0; });
    }
    expired = catalog.removable(expired);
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
    const Reader subfile = Reader::open_file(path);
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

/// What is set aside cannot count as a good iteration at the next commit either.
void prove(const series::Catalog& catalog, std::uint64_t id, const Options& options,
           const plan::Inventory& committed) {
    Outcome outcome;
    attempt(outcome, [&] { check_structure(catalog, id, options, committed); });
    if (!outcome) {
        return;
    }
    if (outcome->cause == ErrorCode::format || outcome->cause == ErrorCode::not_found) {
        throw FormatError(concat("iteration ", id, " does not read back as it was written, so ",
                                 "nothing was deleted, and ", set_aside(catalog, id), ": ",
                                 outcome->message));
    }
    outcome->in(concat("iteration ", id, " is committed, but keep_last could not check it"))
        .raise();
}

void delete_expired(const series::Catalog& catalog, const Options& options, std::uint64_t id,
                    const plan::Inventory& committed) {
    Outcome outcome;
    Ids expired;
    attempt(outcome, [&] {
        expired = older_than_last(catalog, options.keep_last.value(), id);
        spare(expired, catalog, options);
    });
    if (!outcome && !expired.empty()) {
        prove(catalog, id, options, committed);
        attempt(outcome, [&] { catalog.remove_all(expired); });
    }
    if (outcome) {
        outcome->in(concat("iteration ", id, " is committed, but keep_last failed")).raise();
    }
}

}  // namespace

std::string set_aside(const series::Catalog& catalog, std::uint64_t id) {
    try {
        return "it was set aside as " + quote(catalog.set_aside(id));
    } catch (const std::runtime_error& error) {
        return concat("it could not be set aside (", error.what(), ")");
    }
}

void apply_retention(const comm::Communicator& comm, const Settings& settings, std::uint64_t id,
                     const plan::Inventory& committed) {
    if (settings.options().keep_last) {
        comm.together([&] {
            if (comm.is_root()) {
                delete_expired(settings.catalog(), settings.options(), id, committed);
            }
        });
    }
}

}  // namespace cistern::collector
