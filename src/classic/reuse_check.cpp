#include "classic/reuse_check.hpp"

#include "base/message.hpp"
#include "base/sys/directory.hpp"
#include "classic/exit_hook.hpp"
#include "classic/header.hpp"
#include "hdf5/file.hpp"
#include "hdf5/header.hpp"
#include "read/series/contents.hpp"

#include <cistern/error.hpp>

#include <splash/sdc_defines.hpp>

#include <unistd.h>

#include <mutex>

namespace cistern::classic {
namespace {

using Uses = std::map<std::string, std::uint64_t>;

/// Whether `path` is `group`, or lies below it. The empty path is the iteration's own group.
bool lies_in(std::string_view path, std::string_view group) {
    return group.empty() ||
           (path.starts_with(group) && (path.size() == group.size() || path[group.size()] == '/'));
}

void refuse_if_used(const Uses& uses, std::uint64_t id, const std::string& path) {
    for (const auto& [used, user] : uses) {
        if (lies_in(used, path) || lies_in(path, used)) {
            throw UsageError(concat("cannot change iteration ", id, ": iteration ", user,
                                    " reuses its ", quote(used), "; remove that one first"));
        }
    }
}

Uses uses_in(series::Ledger& ledger, std::uint64_t id, const series::IdSet& leaving = {}) {
    const bool is_reused = ledger.user_of(id, leaving).has_value();
    if (const Outcome doubt = ledger.doubt_about(id, leaving)) {
        doubt->in(concat("cannot change iteration ", id)).raise();
    }
    return is_reused ? ledger.reused_paths(id) : Uses();
}

/// What is known of each series outlives the collectors. Programs make a new one for each step,
/// and each would have to open all later files again.
struct KnownSeries {
    static constexpr std::size_t most = 16;

    std::mutex mutex;
    std::map<std::filesystem::path, series::Catalog> by_prefix;
    /// Removes the lock files by which the ledgers keep track of large series.
    ExitHook at_exit{[this] {
        const std::scoped_lock lock(mutex);
        by_prefix.clear();
    }};
};

/// Never destroyed, since files are still committed while the program exits.
KnownSeries& known_series() {
    static auto* const known = new KnownSeries();
    return *known;
}

/// Returns `work(ledger)` for the files `<prefix><number>.h5`.
template <class Work>
auto with_ledger(const std::filesystem::path& prefix, Work work) {
    const std::scoped_lock lock(known_series().mutex);
    auto& catalogs = known_series().by_prefix;
    if (catalogs.size() >= KnownSeries::most && !catalogs.contains(prefix)) {
        catalogs.clear();
    }
    const auto entry = catalogs.try_emplace(prefix, series::Pattern::with_prefix(prefix)).first;
    return work(entry->second.ledger());
}

}  // namespace

ReuseCheck::ReuseCheck(const std::filesystem::path& file, InSeries in_series)
    : file_(std::filesystem::absolute(file)), in_series_(InSeries::no) {
    if (const auto name = series::split_number(file_)) {
        in_series_ = in_series;
        number_ = name->number;
        prefix_ = name->prefix;
    }
}

void ReuseCheck::expect_unused() {
    if (in_series_ == InSeries::no || !sys::is_present(file_) ||
        (in_series_ == InSeries::maybe &&
         series::contents_of(file_, number_) != series::Contents::iteration)) {
        return;
    }
    in_series_ = InSeries::yes;
    changed_.emplace();
    refuse_if_used(uses_by_other_files(), number_, {});
}

void ReuseCheck::expect_unused(hid_t file, std::uint64_t id, const std::string& path,
                               bool loses_data) {
    if (!is_modern_.has_value()) {
        is_modern_ = has_attribute(file, SDC_GROUP_HEADER, "cisternFormat");
    }
    if (!loses_data && !*is_modern_) {
        return;
    }
    if (!uses_.contains(id)) {
        uses_.emplace(id, uses_of(file, id));
    }
    const std::string within =
        path.substr(std::min(path.size(), h5::iteration_path(id).size() + 1));
    refuse_if_used(uses_.at(id), id, within);
    if (id == number_ && in_series_ == InSeries::yes) {
        changed_.insert(within);
    }
    if (within.empty() && loses_data) {
        removed_.insert(id);
        std::erase_if(uses_, [](const auto& entry) { return !entry.second.empty(); });
    }
}

void ReuseCheck::publish(series::Draft& draft) const {
    if (in_series_ != InSeries::yes) {
        draft.publish();
        return;
    }
    draft.finish();
    with_ledger(prefix_, [&](series::Ledger& ledger) {
        series::SeriesLock::Turn turn;
        if (access(file_.parent_path().c_str(), W_OK | X_OK) == 0) {
            turn = ledger.take_turn();
        } else {
            ledger.refresh();  // A read-only directory has no room for the lock.
        }
        const Uses uses = changed_.empty() ? Uses() : uses_in(ledger, number_);
        for (const std::string& path : changed_) {
            refuse_if_used(uses, number_, path);
        }
        draft.publish();
        ledger.note_commit(number_, draft.is_durable());
        ledger.end_turn(std::move(turn));
    });
}

ReuseCheck::Uses ReuseCheck::uses_of(hid_t file, std::uint64_t id) {
    if (!h5::has_link(file, h5::iteration_path(id))) {
        return {};
    }
    H5G_info_t data{};
    h5::check(H5Gget_info_by_name(file, SDC_GROUP_DATA, &data, H5P_DEFAULT), "list",
              SDC_GROUP_DATA);
    if (id == number_ && in_series_ == InSeries::maybe && data.nlinks == 1) {
        in_series_ = InSeries::yes;
    }
    Uses uses = id == number_ && in_series_ == InSeries::yes ? uses_by_other_files() : Uses();
    if (is_modern_ == true && data.nlinks > 1) {
        if (!itself_) {
            itself_.emplace(file_).ledger().refresh();  // The draft keeps other jobs out.
        }
        uses.merge(uses_in(itself_->ledger(), id, removed_));
    }
    return uses;
}

ReuseCheck::Uses ReuseCheck::uses_by_other_files() const {
    return with_ledger(prefix_, [&](series::Ledger& ledger) {
        ledger.refresh();
        return uses_in(ledger, number_);
    });
}

}  // namespace cistern::classic
