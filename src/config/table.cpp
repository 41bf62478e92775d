#include "config/table.hpp"

#include "config/text.hpp"
#include "config/validate.hpp"
#include "core/message.hpp"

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

/// The meaning of a word, in any letter case.
template <class T>
std::optional<T> choose(const Node& node,
                        std::initializer_list<std::pair<std::string_view, T>> words) {
    const std::string given = fold(node.text);
    for (const auto& [word, meaning] : words) {
        if (given == word) {
            return meaning;
        }
    }
    return std::nullopt;
}

std::optional<Chunks> to_chunks(const Node& node) {
    if (node.kind != Kind::array) {
        return choose<Chunks>(node, {{"auto", Chunks::automatic()},
                                     {"automatic", Chunks::automatic()},
                                     {"none", Chunks::none()}});
    }
    std::vector<std::uint64_t> extents;
    extents.reserve(node.children.size());
    for (const Node& extent : node.children) {
        extents.push_back(extent.count.value_or(0));
    }
    if (extents.empty() || extents.size() > Shape::max_axes || std::ranges::min(extents) == 0) {
        return std::nullopt;
    }
    return Chunks(Shape(extents));
}

bool is_table(const Node& node) { return node.kind == Kind::table; }

}  // namespace

const Node* Table::find(std::string_view key) {
    known_.push_back(key);
    const auto found = std::ranges::find(node_->children, key, &Node::key);
    return found == node_->children.end() || found->kind == Kind::null ? nullptr : &*found;
}

template <class Convert>
auto Table::get(std::string_view key, std::string_view allowed, Convert convert) {
    const Node* const node = find(key);
    decltype(convert(*node)) value = {};
    if (node != nullptr) {
        value = convert(*node);
        if (!value) {
            throw UsageError(
                concat(prefix_, key, ": expected ", allowed, ", received ", describe(*node)));
        }
    }
    return value;
}

std::optional<bool> Table::boolean(std::string_view key) {
    return get(key, "true or false", [](const Node& node) {
        return choose<bool>(node, {{"true", true}, {"false", false}});
    });
}

std::optional<std::uint64_t> Table::count(std::string_view key, std::uint64_t least) {
    return get(key, concat("a whole number of at least ", least),
               [&](const Node& node) { return node.count >= least ? node.count : std::nullopt; });
}

std::optional<Engine> Table::engine(std::string_view key) {
    return get(key, R"("automatic", "direct" or "mpio")", [](const Node& node) {
        return choose<Engine>(node, {{"auto", Engine::automatic},
                                     {"automatic", Engine::automatic},
                                     {"direct", Engine::direct},
                                     {"mpio", Engine::mpio}});
    });
}

std::optional<Compression> Table::compression(std::string_view key) {
    return get(key, allowed_compression,
               [](const Node& node) { return to_compression(node.text); });
}

std::optional<Chunks> Table::chunks(std::string_view key) {
    return get(key, R"("auto", "none", or an array of 1 to 32 whole numbers above 0)", to_chunks);
}

std::string Table::required_string(std::string_view key) {
    const Node* const string = get(key, "a string", [](const Node& node) {
        return node.kind == Kind::string ? &node : nullptr;
    });
    if (string == nullptr) {
        throw UsageError(concat(prefix_, key, ": expected a string, but the key is missing"));
    }
    return string->text;
}

Table Table::table(std::string_view key) {
    static const Node empty;
    const Node* const table =
        get(key, "a table", [](const Node& node) { return is_table(node) ? &node : nullptr; });
    return {table != nullptr ? *table : empty, prefix_ + std::string(key) + '.'};
}

std::vector<Table> Table::tables(std::string_view key) {
    const Node* const array = get(key, "an array of tables", [](const Node& node) {
        return node.kind == Kind::array && std::ranges::all_of(node.children, is_table) ? &node
                                                                                        : nullptr;
    });
    std::vector<Table> tables;
    if (array != nullptr) {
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
