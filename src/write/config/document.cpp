#include "write/config/document.hpp"

#include "base/limits.hpp"
#include "base/message.hpp"
#include "write/config/text.hpp"

#include <cistern/error.hpp>

#include <toml++/toml.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace cistern::config {
namespace {

using Kind = Node::Kind;

void check_depth(std::size_t depth) {
    if (depth > limits::options_depth) {
        throw UsageError(concat("nested deeper than the limit of ", limits::options_depth));
    }
}

template <class Number>
Node number(Number value) {
    std::array<char, 32> digits{};  // The fewest that read back as the same value.
    Node node{Kind::number,
              {digits.begin(), std::to_chars(digits.begin(), digits.end(), value).ptr}};
    bool is_count = !(value < Number{0});
    if constexpr (std::is_floating_point_v<Number>) {
        is_count = is_count && value < 0x1p64 && value == std::floor(value);
    }
    if (is_count) {
        node.count = static_cast<std::uint64_t>(value);
    }
    return node;
}

Node string(const std::string& text) { return {Kind::string, text, to_count(text)}; }

Node boolean(bool value) { return {Kind::boolean, value ? "true" : "false"}; }

Node convert(const nlohmann::json& json, std::size_t depth) {
    check_depth(depth);
    if (json.is_structured()) {
        Node node{json.is_object() ? Kind::table : Kind::array};
        for (const auto& item : json.items()) {
            node.children.emplace_back(convert(item.value(), depth + 1)).key = item.key();
        }
        return node;
    }
    if (json.is_string()) {
        return string(json.get<std::string>());
    }
    if (json.is_number_unsigned()) {
        return number(json.get<std::uint64_t>());
    }
    if (json.is_number_integer()) {
        return number(json.get<std::int64_t>());
    }
    if (json.is_number()) {
        return number(json.get<double>());
    }
    return json.is_boolean() ? boolean(json.get<bool>()) : Node{Kind::null, "null"};
}

Node convert(const toml::node& toml, std::size_t depth) {
    check_depth(depth);
    Node node{Kind::other, "a date"};
    if (const auto* table = toml.as_table()) {
        node = {Kind::table};
        for (const auto& [key, value] : *table) {
            node.children.emplace_back(convert(value, depth + 1)).key = key.str();
        }
    } else if (const auto* array = toml.as_array()) {
        node = {Kind::array};
        for (const toml::node& value : *array) {
            node.children.push_back(convert(value, depth + 1));
        }
    } else if (const auto* text = toml.as_string()) {
        node = string(text->get());
    } else if (const auto* integer = toml.as_integer()) {
        node = number(integer->get());
    } else if (const auto* real = toml.as_floating_point()) {
        node = number(real->get());
    } else if (const auto* time = toml.as_time()) {
        node.text = concat(time->get());
    } else if (const auto* flag = toml.as_boolean()) {
        node = boolean(flag->get());
    }
    return node;
}

Node parse_json(std::string_view text) {
    try {
        constexpr bool allow_comments = true;
        return convert(nlohmann::json::parse(text, nullptr, true, allow_comments), 0);
    } catch (const nlohmann::json::exception& error) {
        // The library's text starts with a code in brackets, and may end with much of the input.
        const std::string_view cause = error.what();
        throw UsageError(concat("not valid JSON: ", cause.substr(cause.find(' ') + 1, 240)));
    }
}

Node parse_toml(std::string_view text) {
    // toml++ limits the nesting of brackets, but recurses once for every part of a dotted key.
    if (static_cast<std::size_t>(std::ranges::count(text, '.')) > limits::options_dots) {
        throw UsageError(concat("TOML with more dots than the limit of ", limits::options_dots));
    }
    try {
        return convert(toml::parse(text), 0);
    } catch (const toml::parse_error& error) {
        throw UsageError(concat("not valid TOML at line ", error.source().begin.line, ", column ",
                                error.source().begin.column, ": ", error.description()));
    }
}

}  // namespace

Node parse_document(std::string_view text) {
    if (text.size() > limits::options_bytes) {
        throw UsageError(concat("longer than the limit of ", limits::options_bytes, " bytes"));
    }
    if (text.find('\0') != std::string_view::npos) {
        throw UsageError("the text has a zero byte, as UTF-16 does; save it as UTF-8");
    }
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    if (text.starts_with(byte_order_mark)) {
        text.remove_prefix(byte_order_mark.size());
    }
    const std::string_view start = trim(text);
    return start.starts_with('{') || start.starts_with('/') ? parse_json(text) : parse_toml(text);
}

}  // namespace cistern::config
