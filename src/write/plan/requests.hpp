/// \file
/// What one rank asks for in a round, and the form in which it travels.
#pragma once

#include "base/layout/view.hpp"
#include "base/wire.hpp"
#include "write/layout/arrange.hpp"

#include <cistern/options.hpp>

#include <map>
#include <memory>
#include <optional>
#include <set>

namespace cistern::plan {

/// All that ranks must agree on about one dataset, apart from its blocks.
struct DatasetSpec {
    std::optional<Type> type = {};  ///< Unset if the dataset is only resized.
    DatasetOptions options = {};
    std::optional<Shape> declared = {};
    std::optional<Shape> resized = {};
    std::optional<std::string> scalar = {};    ///< The bytes of a dataset without axes.
    std::optional<std::uint64_t> reused = {};  ///< The iteration whose object is linked to.

    /// Takes on what `other` adds. Of two string types the wider counts.
    /// \throws MismatchError, where `whence` tells where this spec came from.
    void merge(const DatasetSpec& other, std::string_view whence);

    friend bool operator==(const DatasetSpec&, const DatasetSpec&) = default;
};

/// A round has many datasets, and few different specs.
using SharedSpec = std::shared_ptr<const DatasetSpec>;

/// As `DatasetSpec::merge`, into a copy if that is needed. `spec` may be null.
void merge_into(SharedSpec& spec, const SharedSpec& other, std::string_view whence);

struct QueuedBlock {
    Payload payload;
    layout::View memory;
};

/// The attributes that rounding must know of; see `write/precision/meaning.hpp`. Others wait for
/// the commit, but these reach all ranks in the next round. By path and name; no value for a
/// removal.
using Notes = std::map<std::pair<std::string, std::string>, std::optional<Value>>;

/// Erases those of `path` and of all below it.
void forget_within(Notes& notes, const std::string& path);

struct Requests {
    struct Entry {
        SharedSpec spec;
        std::optional<layout::Contribution> contribution = {};
        std::vector<QueuedBlock> blocks = {};  ///< Those that have elements. They do not travel.
    };

    /// The call that the rank is in, if all ranks that are in such a call must be in the same.
    std::string call;
    std::map<std::string, bool> removals;  ///< Each path, and whether it must exist.
    std::map<std::string, Entry> datasets;
};

/// Ranks that run the same code have the same descriptions.
struct PackedRequests {
    std::string descriptions;  ///< Names, and each distinct spec once.
    /// The distinct contributions. Datasets whose blocks are alike on this rank share one.
    std::vector<std::string> contributions;
};

[[nodiscard]] PackedRequests encode(const Requests& requests, const Notes& notes = {});

struct Descriptions {
    struct Entry {
        std::string_view name;
        SharedSpec spec;
        std::optional<std::size_t> contribution;  ///< Its number among the rank's.
    };

    std::string_view call;
    std::map<std::string_view, bool> removals;
    std::vector<Entry> datasets;
    Notes notes = {};
};

void pack_value(Packer& out, const Value& value);

/// What `pack_value` has packed, with its bytes where they lie.
struct ValueView {
    explicit ValueView(Unpacker& in) : type(in.type()), shape(in.shape()), bytes(in.text()) {}

    [[nodiscard]] Value copy() const;
    [[nodiscard]] bool equals(const Value& value) const;

    Type type;
    Shape shape;
    std::string_view bytes;
};

[[nodiscard]] Descriptions decode_descriptions(std::string_view descriptions);
/// Fills `contribution`, whose memory it reuses.
void decode_contribution(std::string_view packed, layout::Contribution& contribution);

}  // namespace cistern::plan
