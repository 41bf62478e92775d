#include "write/config/table.hpp"

#include "base/message.hpp"
#include "write/config/text.hpp"

#include <cistern/error.hpp>

#include <algorithm>

namespace cistern::config {
namespace {

using Kind = Node::Kind;

/// A value as the user wrote it, or its start.
std::string describe(const Node& node) {
    if (node.kind == Kind::array) {
        std::string text = "[";
        for (const Node& child : node.children) {
            if (text.size() > 80) {
                return text + ", ...]";
            }
            text += (text.size() > 1 ? ", " : "") + describe(child);
        }
        return text + "]";
    }
    if (node.kind == Kind::table) {
        return "a table";
    }
    return node.kind == Kind::string ? quote(node.text) : node.text;
}

bool is_table(const Node& node) { return node.kind == Kind::table; }

}  // namespace

const Node* Table::find(std::string_view key) {
    known_.push_back(key);
    const auto found = std::ranges::find(node_->children, key, &Node::key);
    return found == node_->children.end() || found->kind == Kind::null ? nullptr : &*found;
}

void Table::refuse(const Node& node, std::string_view allowed) const {
    throw UsageError(
        concat(prefix_, node.key, ": expected ", allowed, ", received ", describe(node)));
}

std::string Table::required_string(std::string_view key) {
    const Node* const string = find(key);
    if (string == nullptr) {
        throw UsageError(concat(prefix_, key, ": expected a string, but the key is missing"));
    }
    if (string->kind != Kind::string) {
        refuse(*string, "a string");
    }
    return string->text;
}

Table Table::table(std::string_view key) {
    static const Node empty;
    const Node* const table = find(key);
    if (table != nullptr && !is_table(*table)) {
        refuse(*table, "a table");
    }
    return {table != nullptr ? *table : empty, prefix_ + std::string(key) + '.'};
}

std::vector<Table> Table::tables(std::string_view key) {
    std::vector<Table> tables;
    if (const Node* const array = find(key)) {
        if (array->kind != Kind::array || !std::ranges::all_of(array->children, is_table)) {
            refuse(*array, "an array of tables");
        }
        for (const Node& table : array->children) {
            tables.emplace_back(table, prefix_ + std::string(key) + '.');
        }
    }
    return tables;
}

void Table::report_unknown(Warnings& warnings) const {
    for (const Node& child : node_->children) {
        if (std::ranges::find(known_, child.key) == known_.end()) {
            warnings.insert(concat("the unknown option ", quote(prefix_ + child.key),
                                   " is ignored; the nearest known one is ",
                                   quote(prefix_ + std::string(nearest(child.key, known_)))));
        }
    }
}

}  // namespace cistern::config
