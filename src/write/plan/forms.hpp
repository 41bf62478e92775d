/// \file
/// `store_as`, `tolerance`, `significant_bits` and `fill`, over the life of a dataset.
///
/// They respect what values mean: missing ones stay missing, and coordinates are rounded only when
/// they are named exactly. But a program may say so after it has given the values. A small dataset
/// that turns out to be coordinates is then written again, from a copy. Of all else that comes too
/// late, the commit makes sure that it has done no harm.
#pragma once

#include "write/plan/schedule.hpp"
#include "write/precision/conversion.hpp"

namespace cistern::plan {

using SharedConversion = std::shared_ptr<const precision::Conversion>;

/// All that it takes to write a dataset again.
struct DatasetCopy {
    MergedDataset plan;
    std::shared_ptr<PlannedDecomposition> blocks;
    std::vector<QueuedBlock> queued;
};

/// Of a dataset whose values are means.
struct Averaging {
    Type type;                   ///< Of the values that were averaged.
    std::vector<Value> markers;  ///< Of those that were left out.
    precision::Range range;      ///< Of this rank's others.
};

/// What this iteration has done to a dataset's values.
struct FormHistory {
    std::vector<Value> given_fill = {};  ///< None or one.
    std::vector<SharedConversion> conversions = {};
    std::optional<Averaging> averaging = {};
    bool is_rounded_by_pattern = false;
    std::optional<DatasetCopy> copy = {};
};

[[nodiscard]] FormHistory& history_of(Node& node);

/// Takes in a round's notes and names of axes, once its removals are done. Returns the paths whose
/// role may have changed.
[[nodiscard]] std::vector<std::string> learn_meanings(const MergedRequests& plan,
                                                      const Options& options, Inventory& inventory);

/// The forms of the datasets of one iteration.
class Forms {
public:
    Forms(const ScheduleOptions& policy, Inventory& inventory)
        : policy_(policy), inventory_(inventory) {}

    /// Gives a new dataset its stored type, its precision and its fill value.
    /// \pre `spec` has a type, and `node` its shape.
    void set(Node& node, const std::string& name, const DatasetSpec& spec) const;

    /// Whether the elements of a call have the stored type, or are converted to it.
    [[nodiscard]] bool converts(const Node& node, const std::string& name,
                                const DatasetSpec& spec) const;

    /// Has an update's sources and its scalar converted.
    /// \throws UsageError, on this rank alone, for a value that does not fit.
    void convert_blocks(Update& update, Node& node, const DatasetSpec& spec) const;

    /// Copies what a new dataset is given, if it is small and may turn out to be coordinates.
    void keep_copy(Node& node, const MergedDataset& plan,
                   std::shared_ptr<PlannedDecomposition> blocks,
                   std::span<const QueuedBlock> queued) const;

    /// That copy, if the dataset has turned out to be coordinates.
    [[nodiscard]] std::optional<DatasetCopy> take_copy(const std::string& name) const;

    /// The markers for missing values that hold if a call writes to `name` now.
    [[nodiscard]] std::vector<Value> markers_for(const std::string& name,
                                                 const DatasetSpec& spec) const;

    /// Adds the attributes in which new datasets record their form, and gives markers the type of
    /// their dataset. \throws UsageError if values were changed before their meaning was known.
    void finish_attributes(Attributes& attributes) const;

private:
    [[nodiscard]] precision::Role role_of(const std::string& name, std::size_t axes) const;
    [[nodiscard]] precision::Form choose(const std::string& name, const DatasetSpec& spec,
                                         precision::Role role) const;
    [[nodiscard]] precision::Notes notes_of(const std::string& name, const Node* node) const;
    [[nodiscard]] std::vector<Value> markers_of(const std::string& name, const Node* node,
                                                const precision::Form* asked = nullptr) const;
    void check_history(const std::string& name, const Node& node) const;
    void finish_marker(const std::string& name, const std::string& attribute, const Value& marker,
                       Attributes& attributes) const;

    const ScheduleOptions& policy_;
    Inventory& inventory_;
};

}  // namespace cistern::plan
