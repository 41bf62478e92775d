#include "collector/restore.hpp"

#include "collector/reading.hpp"
#include "collector/retention.hpp"
#include "core/message.hpp"

#include <array>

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

    std::uint64_t weight = 0;
    if (outcome) {
        weight = 2 * calls_missed + (outcome->cause == ErrorCode::format ? 1 : 2);
        outcome->rank = session.comm().rank();
    }
    std::array heaviest{weight};
    session.comm().maximise(heaviest);
    session.comm().agree(weight == heaviest[0] ? outcome : std::nullopt);
}

/// Collective. Returns the damage that keeps an iteration from loading, or nothing if it has
/// loaded. \throws any other error.
Outcome try_to_load(Session& session, std::uint64_t id,
                    const std::function<void(const Reader&)>& load) {
    std::optional<Reader> reader;
    Outcome outcome;
    attempt(outcome, [&] {
        reader = open_reader(session.comm(), session.settings().catalog(), id, session.handles());
    });
    if (outcome && outcome->cause == ErrorCode::not_found) {
        return outcome;  // The file has the iteration's name, but not the iteration.
    }
    attempt(outcome, [&] { load_together(session, id, [&] { load(*reader); }); });
    if (outcome && outcome->cause != ErrorCode::format) {
        outcome->raise();
    }
    return outcome;
}

struct Damaged {
    std::uint64_t id;
    Failure failure;
};

/// Collective.
void report_and_set_aside(Session& session, const std::vector<Damaged>& damaged) {
    session.comm().together([&] {
        if (!session.comm().is_root()) {
            return;
        }
        const bool may_write = session.settings().access() != Access::read_only;
        for (const auto& [id, failure] : damaged) {
            warn(concat("iteration ", id, " is damaged",
                        may_write ? ", and " + set_aside(session.settings().catalog(), id) : "",
                        ": ", Error(failure.message, failure.rank).what()));
        }
    });
}

}  // namespace

std::optional<std::uint64_t> restore(Session& session, const std::vector<std::uint64_t>& ids,
                                     const std::function<void(const Reader&)>& load) {
    std::vector<Damaged> damaged;
    for (const std::uint64_t id : std::vector(ids.rbegin(), ids.rend())) {
        if (const Outcome damage = try_to_load(session, id, load)) {
            damaged.push_back({id, *damage});
        } else {
            report_and_set_aside(session, damaged);
            return id;
        }
    }
    if (damaged.empty()) {
        return std::nullopt;
    }
    const auto& [newest, failure] = damaged.front();
    throw FormatError(concat("no iteration can be restored (", damaged.size(),
                             " tried); to start anew, move the files away. Iteration ", newest,
                             ": ", failure.message),
                      failure.rank);
}

}  // namespace cistern::collector
