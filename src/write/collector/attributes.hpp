/// \file
/// An iteration's attributes, which each rank collects until the commit.
#pragma once

#include "write/comm/communicator.hpp"
#include "write/plan/attributes.hpp"
#include "write/plan/requests.hpp"

namespace cistern::collector {

/// Calls are only written to a log. Most programs make the same ones on every rank. Comparing
/// hashes of the logs shows that, and then only the ranks that build the file need read theirs.
class PendingAttributes {
public:
    /// Local. Without a path it is the file's; without a value it is removed. \throws UsageError
    void set(std::optional<std::string_view> path, std::string_view name,
             std::optional<Value>&& value);

    /// Local. Forgets what has been set on `path` and below it, as this rank removes it.
    void forget(const std::string& path);

    /// Local. Ends a round, in which some rank has removed these paths. What this rank had set on
    /// them before that round is forgotten.
    void end_round(const std::map<std::string, int>& removed);

    /// Those that have been set since the last round, and that rounding must know of.
    [[nodiscard]] const plan::Notes& notes() const noexcept { return notes_; }

    /// Collective. All ranks' attributes; a rank that does not need them may get none.
    /// \throws MismatchError if two ranks differ on one.
    [[nodiscard]] plan::Attributes merge(const comm::Communicator& comm, bool is_needed) &&;

private:
    /// Applies the log to the two maps, and empties it.
    void replay();
    void end_round_now(std::span<const std::string_view> removed);

    Packer log_;
    /// Of the log's last entry, if that is a change. The next one need then not name it again.
    std::optional<plan::AttributeOwner> last_owner_;
    plan::Notes notes_;
    bool has_replayed_ = false;
    bool has_set_in_round_ = false;
    plan::Attributes earlier_;  ///< From before the last round.
    plan::Attributes recent_;
};

}  // namespace cistern::collector
