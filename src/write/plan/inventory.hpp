/// \file
/// What an iteration holds so far, and the rules for adding to it. It is the same on every rank,
/// so all ranks find the same errors without a message.
#pragma once

#include "base/limits.hpp"
#include "write/config/settings.hpp"
#include "write/layout/overlap.hpp"
#include "write/plan/requests.hpp"
#include "write/plan/round.hpp"
#include "write/precision/meaning.hpp"

namespace cistern::plan {

struct FormHistory;

struct Node {
    ExistingObject::Kind kind = ExistingObject::Kind::dataset;
    std::optional<Type> type = {};
    Storage storage = {};
    precision::Precision precision = {};
    bool is_inherited = false;  ///< It was there before `begin`, and has not been named since.
    bool is_declared = false;   ///< In this iteration.
    bool is_sized = false;      ///< By joined or tiled blocks of this iteration.
    layout::Coverage written = {};
    std::optional<Type> given_type = {};  ///< Of the call that created it, if in this iteration.
    /// Kept while this iteration has declared it with automatic chunks, and given it no block.
    std::shared_ptr<const config::DatasetSettings> open_settings = {};
    bool has_automatic_chunks = false;
    std::vector<std::string> dimensions = {};
    bool is_placeholder = false;
    std::optional<std::uint64_t> reused_from = {};  ///< Of a link that the commit will create.
    precision::Notes earlier_notes = {};            ///< Those that earlier commits have left.
    bool has_earlier_values = false;
    std::shared_ptr<FormHistory> history = {};  ///< Null while there is nothing to tell.

    /// \throws UsageError if this is a soft or external link.
    void refuse_link() const;

    /// Checks what a later call says of this dataset. Its type need not be the stored one if it
    /// `is_converted` to that.
    void check(const DatasetSpec& spec, bool is_converted) const;
    void resize(const Shape& shape);

    /// Whether the blocks have no elements, and add no rows of no elements either.
    [[nodiscard]] bool ignores(const layout::Decomposition& blocks) const;

    /// Whether the blocks follow the present rows, rather than lie within the present shape.
    /// \throws MismatchError, UsageError if they can do neither.
    [[nodiscard]] bool grows_by(const layout::Decomposition& blocks) const;

    /// Notes blocks that have their final places. \throws UsageError for overlap.
    void add(const std::shared_ptr<const layout::Decomposition>& blocks);
};

/// Paths that later iterations reuse, each with one of those iterations.
using Originals = std::map<std::string, std::uint64_t, std::less<>>;

/// What the iteration's values mean, as far as is known; see `write/plan/forms.hpp`.
struct Meanings {
    Notes notes;  ///< Those that this iteration sets or removes.
    precision::Roles roles;
    std::uint64_t copy_room_bytes = 32 * MiB;  ///< For what may turn out to be coordinates.
};

class Inventory {
public:
    Inventory() = default;
    explicit Inventory(std::vector<ExistingObject> contents);

    [[nodiscard]] Node* find(const std::string& path);
    [[nodiscard]] const auto& nodes() const noexcept { return nodes_; }
    [[nodiscard]] Meanings& meanings() noexcept { return meanings_; }

    /// Adds a dataset and the groups above it. \throws UsageError if one of those is no group.
    Node& add(const std::string& path);

    /// Removes a node and all below it.
    void erase(const std::string& path);

    /// \throws UsageError for an attribute of a `Kind::link`, or below something that is no group.
    void check_owners(const Attributes& attributes) const;

    void protect(Originals originals) { originals_ = std::move(originals); }
    /// \throws UsageError if the round changes or removes something that is protected.
    void check_originals(const Round& round) const;
    /// \throws UsageError if `path` is, or lies within, something that is protected.
    void refuse_original(std::string_view path) const;

private:
    void check_ancestors(std::string_view path) const;

    std::map<std::string, Node, std::less<>> nodes_;
    Originals originals_;
    Meanings meanings_;
};

}  // namespace cistern::plan
