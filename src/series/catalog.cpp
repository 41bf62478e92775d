#include "series/catalog.hpp"

#include "core/message.hpp"
#include "h5/driver.hpp"
#include "h5/file.hpp"
#include "h5/free_list.hpp"
#include "h5/header.hpp"
#include "h5/links.hpp"
#include "h5/stale_lists.hpp"
#include "series/draft.hpp"
#include "series/subfiles.hpp"
#include "series/temporary.hpp"
#include "sys/directory.hpp"

#include <cistern/error.hpp>

#include <algorithm>
#include <thread>

namespace cistern::series {
namespace {

namespace fs = std::filesystem;
using Ids = std::vector<std::uint64_t>;

bool is_present(const fs::path& path) { return sys::type_at(path) != fs::file_type::not_found; }

h5::File open_one_file(const fs::path& path) {
    h5::File file = h5::open_for_reading(path);
    h5::check_format(file, path);
    return file;
}

/// A job may commit while the list is read. Then it is read again, a few times.
Ids iterations_within(const fs::path& path) {
    const h5::Quiet quiet;
    for (int tries_left = 10; is_present(path); --tries_left) {
        const sys::Identity before = sys::identity_at(path);
        const auto is_final = [&] { return tries_left == 0 || sys::identity_at(path) == before; };
        try {
            if (Ids ids = h5::iterations_in(open_one_file(path)); is_final()) {
                return ids;
            }
        } catch (const FormatError&) {
            if (is_final()) {
                throw;
            }
        }
    }
    return {};
}

/// Runs `edit(file)`, which takes iterations out of the one file, and saves the result.
template <class Edit>
void edit_in_place(const fs::path& path, Edit edit) {
    Draft draft(path, Draft::Start::in_place, true);
    const h5::Quiet quiet;
    h5::File file = h5::open_for_editing(path);
    h5::refuse_linked_series(file);
    h5::load_free_list(file, draft.journal());
    edit(file);
    h5::reset_max_id(file);
    const auto image = h5::image_of(file);
    h5::close_with_free_list(std::move(file));
    image->save(draft.file(), *draft.journal());
    draft.publish(true);  // A lost node must not take durable commits with it.
}

bool remove_within(const fs::path& path, Ids ids) {
    if (!is_present(path)) {
        return false;
    }
    const h5::Quiet quiet;
    h5::File before = open_one_file(path);
    std::erase_if(ids, [&](std::uint64_t id) { return !h5::find_iteration(before, id); });
    before.close();
    if (ids.empty()) {
        return false;
    }
    edit_in_place(path, [&](hid_t file) {
        for (const std::uint64_t id : ids) {
            if (const auto group = h5::find_iteration(file, id)) {  // Another job may be quicker.
                h5::remove_with_lists(file, *group);
            }
        }
    });
    return true;
}

}  // namespace

Ids Catalog::iterations() const {
    if (pattern_.is_one_file()) {
        return iterations_within(file(0));
    }
    Ids ids;
    std::set<std::size_t> widths;
    for (const std::string& name : sys::file_names(pattern_.directory())) {
        if (const auto match = pattern_.match(name)) {
            ids.push_back(match->id);
            widths.insert({0, match->width});
        }
    }
    widths_ = std::move(widths);
    std::ranges::sort(ids);
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
    return ids;
}

std::vector<fs::path> Catalog::candidates(std::uint64_t id) const {
    std::vector<fs::path> paths{pattern_.file(id, pattern_.width())};
    if (pattern_.is_one_file() || pattern_.width() > 0) {
        return paths;
    }
    if (widths_.empty() && !is_present(paths[0])) {
        static_cast<void>(iterations());
    }
    for (const std::size_t width : widths_) {
        if (fs::path path = pattern_.file(id, width); path != paths.back()) {
            paths.push_back(std::move(path));
        }
    }
    return paths;
}

fs::path Catalog::file(std::uint64_t id) const {
    const std::vector<fs::path> paths = candidates(id);
    return *std::find_if(paths.begin(), paths.end() - 1, is_present);
}

std::optional<std::uint64_t> Catalog::wait_for_next(std::optional<std::uint64_t> after,
                                                    std::chrono::duration<double> timeout) const {
    using Seconds = std::chrono::duration<double>;
    const auto start = std::chrono::steady_clock::now();
    int failures = 0;
    for (Seconds pause(0.001);; pause = std::min(2 * pause, Seconds(0.25))) {
        const Seconds left = timeout - (std::chrono::steady_clock::now() - start);
        const bool may_wait = left.count() > 0;
        try {
            const Ids ids = iterations();
            const auto next = after ? std::ranges::upper_bound(ids, *after) : ids.begin();
            if (next != ids.end()) {
                return *next;
            }
            failures = 0;
        } catch (const FormatError&) {
            // The one file may have been met in the middle of a commit.
            if (!may_wait || ++failures > 10) {
                throw;
            }
        }
        if (!may_wait) {
            return std::nullopt;
        }
        std::this_thread::sleep_for(std::min(pause, left));
    }
}

void Catalog::remove(std::uint64_t id) const {
    if (!remove_all({id})) {
        throw NotFoundError(concat("there is no iteration ", id, " in ",
                                   quote((pattern_.directory() / pattern_.text()).native())));
    }
}

void Catalog::remove_after(std::uint64_t id) const {
    const Ids ids = iterations();
    // The highest first, so that a kill leaves no gap.
    remove_all({ids.rbegin(), std::make_reverse_iterator(std::ranges::upper_bound(ids, id))});
}

std::string Catalog::set_aside(std::uint64_t id) const {
    const fs::path path = file(id);
    std::string name;
    if (pattern_.is_one_file()) {
        edit_in_place(path, [&](hid_t file) { name = h5::set_iteration_aside(file, id); });
        return name;
    }
    name = path.native() + ".damaged";
    for (int number = 2; is_present(name); ++number) {
        name = concat(path.native(), ".damaged-", number);
    }
    fs::rename(path, name);
    return name;
}

bool Catalog::recover() const {
    return pattern_.is_one_file() && is_present(file(0)) && series::recover(file(0));
}

std::vector<fs::path> Catalog::leftovers() const {
    std::vector<fs::path> paths = abandoned_files(pattern_);
    std::ranges::move(orphaned_subfiles(pattern_), std::back_inserter(paths));
    return paths;
}

Ids Catalog::removable(const Ids& ids) const {
    std::set<std::uint64_t> leaving(ids.begin(), ids.end());
    Ids others;
    Ids originals;
    // The newest first: one that is spared keeps its own originals too.
    for (const std::uint64_t id : Ids(leaving.rbegin(), leaving.rend())) {
        if (dependents_.find(*this, id, leaving) || dependents_.is_in_doubt(id, leaving)) {
            leaving.erase(id);
        } else {
            (dependents_.find(*this, id) ? originals : others).push_back(id);
        }
    }
    std::ranges::reverse(others);
    others.insert(others.end(), originals.begin(), originals.end());
    return others;
}

void Catalog::refuse_if_reused(std::string_view verb, const Ids& ids) const {
    const std::set<std::uint64_t> leaving(ids.begin(), ids.end());
    for (const std::uint64_t id : ids) {
        if (const auto user = dependents_.find(*this, id, leaving)) {
            throw UsageError(concat("cannot ", verb, " iteration ", id, ": iteration ", *user,
                                    " reuses a part of it; remove that one first"));
        }
    }
}

bool Catalog::remove_all(const Ids& ids) const {
    refuse_if_reused("remove", ids);
    const bool found = remove_unchecked(ids);
    for (const std::uint64_t id : ids) {
        dependents_.after_change(*this, id, false);
    }
    return found;
}

bool Catalog::remove_unchecked(const Ids& ids) const {
    if (pattern_.is_one_file()) {
        return !ids.empty() && remove_within(file(0), ids);
    }
    bool found = false;
    for (const std::uint64_t id : ids) {
        for (const fs::path& path : candidates(id)) {
            // The subfiles go last, so that a kill leaves no iteration without its data.
            const std::vector<fs::path> subfiles = own_subfiles(path);
            if (sys::remove_file(path)) {
                found = true;
                std::ranges::for_each(subfiles, sys::remove_file);
            }
        }
    }
    return found;
}

}  // namespace cistern::series
