#include "read/series/listing.hpp"

#include "base/message.hpp"
#include "base/short_lock.hpp"
#include "base/sys/directory.hpp"
#include "read/header.hpp"
#include "read/series/subfiles.hpp"
#include "read/series/temporary.hpp"
#include "read/source.hpp"

#include <cistern/error.hpp>

#include <algorithm>
#include <thread>

namespace cistern::series {
namespace {

namespace fs = std::filesystem;
using Ids = std::vector<std::uint64_t>;

Ids read_iterations(const fs::path& path) {
    const reader::Source source(path);
    return source.run([] { return "list the iterations"; },
                      [&] {
                          reader::check_format(source.file());
                          return reader::iterations_in(source.file());
                      });
}

/// A job may commit while the list is read. Then it is read again, for a while.
Ids iterations_within(const fs::path& path) {
    for (int tries_left = 100; sys::is_present(path); --tries_left) {
        const sys::Identity before = sys::identity_at(path);
        try {
            if (Ids ids = read_iterations(path); sys::identity_at(path) == before) {
                return ids;
            }
        } catch (const Error&) {
            if (sys::identity_if_any(path) == before) {
                throw;
            }
        }
        if (tries_left == 0) {
            throw ChangedError(
                concat("cannot list ", quote(path.native()), ": a job keeps changing it"));
        }
    }
    return {};
}

}  // namespace

Ids Listing::iterations() const {
    if (pattern_.is_one_file()) {
        return iterations_within(file(0));
    }
    Ids ids;
    std::set<std::size_t> widths;
    const std::vector<std::string> names = sys::file_names(pattern_.directory());
    files_listed_ = names.size();
    for (const std::string& name : names) {
        if (const auto match = pattern_.match(proper_name(name))) {
            ids.push_back(match->id);
            widths.insert({0, match->width});
        }
    }
    if (const ShortLock lock(this); widths != widths_) {
        widths_.swap(widths);
    }
    std::ranges::sort(ids);
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
    return ids;
}

std::set<std::size_t> Listing::widths() const {
    const ShortLock lock(this);
    return widths_;
}

std::vector<fs::path> Listing::candidates(std::uint64_t id) const {
    std::vector<fs::path> paths{pattern_.file(id, pattern_.width())};
    if (pattern_.is_one_file() || pattern_.width() > 0) {
        return paths;
    }
    if (widths().empty() && !sys::is_present(paths[0])) {
        static_cast<void>(iterations());
    }
    for (const std::size_t width : widths()) {
        if (fs::path path = pattern_.file(id, width); path != paths.back()) {
            paths.push_back(std::move(path));
        }
    }
    return paths;
}

fs::path Listing::target(std::uint64_t id) const {
    const std::vector<fs::path> paths = candidates(id);
    return *std::find_if(paths.begin(), paths.end() - 1, [](const fs::path& path) {
        return sys::is_present(path) || is_only_backed_up(path);
    });
}

fs::path Listing::file(std::uint64_t id) const { return file_or_backup(target(id)); }

std::optional<std::uint64_t> Listing::wait_for_next(std::optional<std::uint64_t> after,
                                                    std::chrono::duration<double> timeout) const {
    using Seconds = std::chrono::duration<double>;
    const auto start = std::chrono::steady_clock::now();
    for (Seconds pause(0.001);; pause = std::min(2 * pause, Seconds(0.25))) {
        const Seconds left = timeout - (std::chrono::steady_clock::now() - start);
        const bool may_wait = left.count() > 0;
        try {
            const Ids ids = iterations();
            const auto next = after ? std::ranges::upper_bound(ids, *after) : ids.begin();
            if (next != ids.end()) {
                return *next;
            }
        } catch (const ChangedError&) {
            if (!may_wait) {
                throw;
            }
        }
        if (!may_wait) {
            return std::nullopt;
        }
        std::this_thread::sleep_for(std::min(pause, left));
    }
}

std::vector<fs::path> Listing::leftovers() const {
    std::vector<fs::path> paths = abandoned_files(pattern_);
    std::ranges::move(orphaned_subfiles(pattern_), std::back_inserter(paths));
    return paths;
}

}  // namespace cistern::series
