#include "write/collector/restore.hpp"

#include "base/message.hpp"
#include "read/series/contents.hpp"
#include "read/source.hpp"
#include "write/collector/reading.hpp"
#include "write/collector/retention.hpp"
#include "write/series/lock.hpp"

#include <algorithm>
#include <ranges>

namespace cistern::collector {
namespace {

/// Collective. Waits until all ranks have left the callback, and returns how many collective calls
/// the others made inside it meanwhile. Each of those meets this call, and so fails.
std::uint64_t wait_for_callbacks(Session& session, std::uint64_t id) {
    for (std::uint64_t calls = 0;; ++calls) {
        try {
            session.synchronize(comm::CallInfo(comm::Call::restore, id));
            return calls;
        } catch (const MismatchError&) {
            continue;
        }
    }
}

/// Collective. Runs the callback, and raises on all ranks the error that decides what follows.
///
/// That is the error of a rank that left the callback first, since the others may have failed only
/// for lack of that rank. Among those, any other error goes before damage, which would hide it.
void load_together(Session& session, std::uint64_t id, const std::function<void()>& load) {
    Outcome outcome;
    attempt(outcome, load);
    session.check_open();
    const std::uint64_t calls_missed = wait_for_callbacks(session, id);

    const comm::Communicator& comm = session.comm();
    const auto holds_anywhere = [&](bool holds) { return comm.maximum(holds ? 1 : 0) != 0; };
    const bool left_first = comm.maximum(outcome ? calls_missed : 0) == calls_missed && outcome;
    const bool is_damage = outcome && outcome->cause == ErrorCode::format;
    const bool damage_yields = holds_anywhere(left_first && !is_damage);
    if (left_first && !(is_damage && damage_yields)) {
        outcome->rank = comm.rank();
    } else {
        outcome.reset();
    }
    comm.agree(outcome);
}

void warn_if_cut_off(const Reader& restored) {
    if (const reader::DiskFile& disk = reader::Source::of(restored).file().disk();
        disk.seal().state == seal::State::cut_off) {
        warn(concat("restore could not check ", quote(disk.path().native()),
                    " for damage, since a change has removed its seal"));
    }
}

/// Another job has changed or removed an iteration that was being looked at or loaded.
struct Overtaken {
    Failure failure;
};

template <class Work>
auto unless_overtaken(Work work) {
    try {
        return work();
    } catch (const ChangedError&) {
        throw Overtaken{Failure::current()};
    }
}

/// One walk down the series, from its highest iteration. Only rank 0 looks at the disk.
class Restoration {
public:
    Restoration(Session& session, const std::function<void(const Reader&)>& load)
        : session_(session), catalog_(session.settings().catalog()), load_(load) {}

    /// Collective. \throws Overtaken
    std::optional<std::uint64_t> run() {
        unless_overtaken([&] { on_root([&] { survey(); }); });
        while (const std::optional<std::uint64_t> id = unless_overtaken([&] { return next(); })) {
            if (try_to_load(*id)) {
                on_root([&] { finish(*id); });
                return id;
            }
        }
        on_root([&] { refuse_to_start_over(); });
        return std::nullopt;
    }

private:
    template <class Work>
    void on_root(Work work) {
        session_.comm().together([&] {
            if (session_.comm().is_root()) {
                work();
            }
        });
    }

    [[nodiscard]] bool may_write() const {
        return session_.settings().access() != Access::read_only;
    }

    void survey() {
        if (may_write()) {
            catalog_.restore_names();
        }
        ids_ = catalog_.iterations();
        runs_.emplace(catalog_);
    }

    /// Collective.
    std::optional<std::uint64_t> next() {
        const std::string packed = session_.comm().from_root([&] {
            for (; !ids_.empty() && series::is_of_other_series(catalog_, ids_.back());
                 ids_.pop_back()) {
                warn(concat("restore passes over ", quote(catalog_.file(ids_.back()).native()),
                            ", which belongs to another series"));
            }
            if (ids_.empty()) {
                return std::string();
            }
            const std::uint64_t id = ids_.back();
            ids_.pop_back();
            version_ = sys::identity_if_any(catalog_.file(id));
            return Packer().number(id).take();
        });
        return packed.empty() ? std::nullopt : std::optional(Unpacker(packed).number());
    }

    /// Collective. Returns false for damage. \throws any other error.
    bool try_to_load(std::uint64_t id) {
        std::optional<Reader> reader;
        Outcome outcome;
        attempt(outcome, [&] { reader = open_reader(session_, id); });
        // A file may have the iteration's name, but not the iteration.
        const bool is_missing = outcome && outcome->cause == ErrorCode::not_found;
        if (!outcome) {
            on_root([&] {
                if (const auto conflict = runs_->conflict(id)) {
                    throw UsageError("cannot restore: " + *conflict);
                }
            });
            attempt(outcome, [&] { load_together(session_, id, [&] { load_(*reader); }); });
        }
        if (!outcome) {
            on_root([&] { warn_if_cut_off(*reader); });
            return true;
        }
        if (!is_missing && outcome->cause != ErrorCode::format &&
            outcome->cause != ErrorCode::changed) {
            outcome->raise();
        }
        if (Unpacker(session_.comm().from_root([&] {
                return Packer().flag(is_overtaken(id, is_missing)).take();
            })).flag()) {
            throw Overtaken{*outcome};
        }
        if (outcome->cause == ErrorCode::changed) {
            outcome->raise();
        }
        on_root([&] { note_damage(id, *outcome); });
        return false;
    }

    /// Whether the file is not the one that was listed, or that was there before it was read.
    [[nodiscard]] bool is_overtaken(std::uint64_t id, bool is_missing) const {
        return sys::identity_if_any(catalog_.file(id)) != version_ ||
               (is_missing && !std::ranges::binary_search(catalog_.iterations(), id));
    }

    /// A file that another program is writing may look damaged, and is not.
    void note_damage(std::uint64_t id, const Failure& failure) {
        if (version_) {
            try {
                series::refuse_if_open_for_writing(
                    series::Lock::against_programs(catalog_.file(id)).file());
            } catch (const series::BusyError& error) {
                throw IoError(concat("iteration ", id, " does not load (", failure.message,
                                     "), and ", error.what()));
            }
        }
        damaged_.emplace(id, version_);
        failures_.emplace(id, failure);
    }

    void finish(std::uint64_t restored) {
        session_.own_run().note_restore(restored, *runs_);
        std::map<std::uint64_t, std::string> clauses;
        if (may_write() && !damaged_.empty()) {
            clauses = try_to_set_aside(catalog_, damaged_);
        }
        for (const auto& [id, failure] : std::views::reverse(failures_)) {
            warn(concat("iteration ", id, " is damaged",
                        may_write() ? ", and " + clauses.at(id) : "", ": ",
                        Error(failure.message, failure.rank).what()));
        }
    }

    void refuse_to_start_over() const {
        if (!failures_.empty()) {
            const auto& [newest, failure] = *failures_.rbegin();
            throw FormatError(concat("no iteration can be restored (", failures_.size(),
                                     " tried); to start anew, move the files away. Iteration ",
                                     newest, ": ", failure.message),
                              failure.rank);
        }
    }

    Session& session_;
    const series::Catalog& catalog_;
    const std::function<void(const Reader&)>& load_;
    // Only on rank 0:
    std::vector<std::uint64_t> ids_;  ///< Those that have not been tried.
    std::optional<series::Runs> runs_;
    std::optional<sys::Identity> version_;  ///< Of the file that is being tried.
    series::Versions damaged_;
    std::map<std::uint64_t, Failure> failures_;
};

}  // namespace

std::optional<std::uint64_t> restore(Session& session,
                                     const std::function<void(const Reader&)>& load) {
    for (int tries_left = 4;; --tries_left) {
        try {
            return Restoration(session, load).run();
        } catch (const Overtaken& overtaken) {
            if (tries_left == 0) {
                throw ChangedError("cannot restore, since another job keeps changing the series: " +
                                       overtaken.failure.message,
                                   overtaken.failure.rank);
            }
        }
    }
}

}  // namespace cistern::collector
