#include "read/history.hpp"

#include "base/short_lock.hpp"
#include "read/series/temporary.hpp"
#include "read/source.hpp"

namespace cistern::reader {

std::optional<std::uint64_t> history_rows(const Source& source) {
    const auto count = [&]() -> std::optional<std::uint64_t> {
        const Tree& tree = source.file().tree();
        if (!tree.at("")->find_attribute(history_attribute)) {
            return std::nullopt;
        }
        const Shape shape = tree.dataset(history_axis)->shape();
        return shape.size() == 1 ? std::optional(shape[0]) : std::nullopt;
    };
    return source.run([] { return "count the rows"; }, count);
}

bool is_history(const std::filesystem::path& file) {
    try {
        return open_whole_file(file, 1)->follower.has_value();
    } catch (const Error&) {
        return false;
    }
}

std::shared_ptr<const Source> Follower::later_version() const {
    const ShortLock lock(this);
    return later_;
}

bool Follower::catch_up(const Source& first) const {
    const DiskFile& old = first.file().disk();
    try {
        auto latest =
            std::make_shared<const Source>(old.path(), std::nullopt,
                                           Opening{.threads = first.file().set().chosen_threads(),
                                                   .trust = first.file().set().trust()});
        const sys::Identity& now = latest->file().disk().identity();
        if (now.device != old.identity().device || now.inode != old.identity().inode ||
            history_rows(*latest) < rows_) {
            return false;
        }
        const ShortLock lock(this);
        later_.swap(latest);
        return true;
    } catch (const ChangedError&) {
        return true;
    } catch (const NotFoundError&) {
        return false;
    }
}

namespace {

/// On NFS a file lacks its name for a moment while it is replaced, and after a kill just then.
std::shared_ptr<Source> open_file_or_backup(const std::filesystem::path& path,
                                            const Opening& opening) {
    const auto open = [&](const std::filesystem::path& name) -> std::shared_ptr<Source> {
        try {
            return std::make_shared<Source>(name, std::nullopt, opening);
        } catch (const NotFoundError&) {
            return nullptr;
        }
    };
    std::shared_ptr<Source> source = open(path);
    if (!source && series::is_only_backed_up(path)) {
        source = open(series::backup_name(path));
    }
    return source ? source : std::make_shared<Source>(path, std::nullopt, opening);
}

}  // namespace

std::shared_ptr<const Source> open_whole_file(const std::filesystem::path& path,
                                              std::size_t threads, seal::Trust trust) {
    for (int tries_left = 100;; --tries_left) {
        const auto source = open_file_or_backup(path, {.threads = threads, .trust = trust});
        Outcome outcome;  // The calls that need the root group report what is wrong with it.
        attempt(outcome, [&] {
            if (const std::optional<std::uint64_t> rows = history_rows(*source)) {
                source->follower.emplace(*rows);
            }
        });
        if (!outcome || outcome->cause != ErrorCode::changed || tries_left == 0) {
            return source;
        }
    }
}

}  // namespace cistern::reader
