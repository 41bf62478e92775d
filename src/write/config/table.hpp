/// \file
/// Taking typed settings out of a document, and noticing the keys that nobody asks for.
#pragma once

#include "write/config/document.hpp"

#include <set>

namespace cistern::config {

/// One message for each unknown key, however often it occurs.
using Warnings = std::set<std::string>;

/// Each getter gives nothing for a key that is absent or null, and throws a `UsageError` that
/// names the key and what is allowed for a bad value.
class Table {
public:
    /// `prefix` is the table's own key with a dot, or empty. `node` outlives this object.
    Table(const Node& node, std::string prefix) : node_(&node), prefix_(std::move(prefix)) {}

    /// `values` is one of the classes in `values.hpp`.
    template <class Values>
    [[nodiscard]] auto get(std::string_view key, const Values& values) {
        const Node* const node = find(key);
        auto value = node != nullptr ? values.read(*node) : std::nullopt;
        if (node != nullptr && !value) {
            refuse(*node, values.describe());
        }
        return value;
    }

    /// \throws UsageError also if it is absent.
    [[nodiscard]] std::string required_string(std::string_view key);

    /// These are empty if the key is absent.
    [[nodiscard]] Table table(std::string_view key);
    [[nodiscard]] std::vector<Table> tables(std::string_view key);

    /// Takes a key as known, whatever it holds.
    void ignore(std::string_view key) { known_.push_back(key); }

    /// Adds the keys that no call has named, each with the nearest one that was.
    void report_unknown(Warnings& warnings) const;

private:
    [[nodiscard]] const Node* find(std::string_view key);
    [[noreturn]] void refuse(const Node& node, std::string_view allowed) const;

    const Node* node_;
    std::string prefix_;
    std::vector<std::string_view> known_;
};

}  // namespace cistern::config
