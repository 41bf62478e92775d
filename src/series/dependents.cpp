#include "series/dependents.hpp"

#include "core/failure.hpp"
#include "h5/file.hpp"
#include "h5/header.hpp"
#include "h5/link_table.hpp"
#include "series/catalog.hpp"
#include "sys/directory.hpp"

#include <algorithm>

namespace cistern::series {
namespace {

std::optional<sys::Identity> identity_if_any(const std::filesystem::path& path) {
    try {
        return sys::identity_at(path);
    } catch (const Error&) {
        return std::nullopt;
    }
}

/// It changes with every commit and every removal.
std::optional<sys::Identity> state_of(const Catalog& catalog) {
    const std::filesystem::path file = catalog.pattern().file(0, 0);
    return identity_if_any(catalog.pattern().is_one_file() ? file : sys::parent_of(file));
}

}  // namespace

std::optional<h5::ReuseRecord> reuse_record_of(const Catalog& catalog, std::uint64_t id) {
    const std::filesystem::path path = catalog.file(id);
    if (sys::type_at(path) != std::filesystem::file_type::regular) {
        return std::nullopt;
    }
    const h5::Quiet quiet;
    const h5::File file = h5::open_for_reading(path);
    const std::optional<std::string> group = h5::find_iteration(file, id);
    if (!group) {
        return std::nullopt;
    }
    return h5::read_reuse_record(h5::open_object(file, *group));
}

std::optional<std::uint64_t> Dependents::find(const Catalog& catalog, std::uint64_t original,
                                              const std::set<std::uint64_t>& leaving) {
    read_above(catalog, original);
    for (auto use = uses_.upper_bound({original, original});
         use != uses_.end() && use->first == original;) {
        const std::pair found = *use;
        if (!leaving.contains(found.second)) {
            read(catalog, found.second);  // Nothing is refused on the strength of memory alone.
            if (uses_.contains(found)) {
                return found.second;
            }
        }
        use = uses_.upper_bound(found);
    }
    return std::nullopt;
}

bool Dependents::is_in_doubt(std::uint64_t original, const std::set<std::uint64_t>& leaving) const {
    return std::any_of(unread_.upper_bound(original), unread_.end(),
                       [&](std::uint64_t id) { return !leaving.contains(id); });
}

std::map<std::string, std::uint64_t> Dependents::paths(const Catalog& catalog,
                                                       std::uint64_t original) {
    std::map<std::string, std::uint64_t> paths;
    if (!find(catalog, original)) {
        return paths;
    }
    for (auto use = uses_.upper_bound({original, original});
         use != uses_.end() && use->first == original; ++use) {
        for (const auto& [path, origin] : known_.at(use->second).record) {
            if (origin.iteration == original) {
                paths.try_emplace(path, use->second);
            }
        }
    }
    return paths;
}

void Dependents::before_change(const Catalog& catalog) {
    if (listed_ && listed_ != state_of(catalog)) {
        listed_.reset();
    }
}

void Dependents::after_change(const Catalog& catalog, std::uint64_t id, bool remains) {
    forget(id);
    unread_.erase(id);
    if (listed_) {
        listed_ = state_of(catalog);
        if (remains) {
            unread_.insert(id);
        }
    }
}

void Dependents::list(const Catalog& catalog) {
    const std::optional<sys::Identity> state = state_of(catalog);
    const std::vector<std::uint64_t> ids = catalog.iterations();
    unread_ = {ids.begin(), ids.end()};
    for (auto next = known_.begin(); next != known_.end();) {
        const auto& [id, known] = *next++;
        if (!unread_.contains(id)) {
            forget(id);
        } else if (known.file == identity_if_any(catalog.file(id))) {
            unread_.erase(id);
        }
    }
    listed_ = state;
}

void Dependents::read_above(const Catalog& catalog, std::uint64_t original) {
    before_change(catalog);
    if (!listed_) {
        list(catalog);
    }
    for (auto next = unread_.upper_bound(original); next != unread_.end();) {
        read(catalog, *next++);
    }
}

void Dependents::read(const Catalog& catalog, std::uint64_t id) {
    Known known{identity_if_any(catalog.file(id)), {}};
    Outcome outcome;
    attempt(outcome, [&] { known.record = reuse_record_of(catalog, id).value_or(known.record); });
    if (outcome && outcome->cause == ErrorCode::io) {
        return;  // This may pass, so what was known holds, and it is tried again.
    }
    forget(id);
    unread_.erase(id);
    for (const auto& entry : known.record) {
        uses_.emplace(entry.second.iteration, id);
    }
    known_.emplace(id, std::move(known));
}

void Dependents::forget(std::uint64_t id) {
    if (const auto known = known_.extract(id)) {
        for (const auto& entry : known.mapped().record) {
            uses_.erase({entry.second.iteration, id});
        }
    }
}

}  // namespace cistern::series
