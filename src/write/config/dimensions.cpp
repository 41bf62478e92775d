#include "write/config/dimensions.hpp"

#include "base/message.hpp"

#include <cistern/error.hpp>

#include <algorithm>

namespace cistern::config {
namespace {

/// netCDF's limit.
constexpr std::size_t max_name_bytes = 255;

/// The name becomes that of a dataset.
bool is_axis_name(std::string_view name) {
    return !name.empty() && name.size() <= max_name_bytes && name != "." && name != ".." &&
           name.find_first_of(std::string_view("/\0", 2)) == std::string_view::npos;
}

}  // namespace

std::string AxisNames::describe() {
    return concat("a list of names of 1 to ", max_name_bytes, " bytes, without a slash");
}

std::optional<std::vector<std::string>> AxisNames::read(const Node& node) {
    if (node.kind != Node::Kind::array) {
        return std::nullopt;
    }
    std::vector<std::string> names;
    for (const Node& name : node.children) {
        if (name.kind != Node::Kind::string || !is_axis_name(name.text)) {
            return std::nullopt;
        }
        names.push_back(name.text);
    }
    return names;
}

void AxisNames::check(const std::vector<std::string>& names) {
    if (!std::ranges::all_of(names, is_axis_name)) {
        throw UsageError(concat(key, ": expected ", describe(), ", received ", quote_names(names)));
    }
}

std::string quote_names(const std::vector<std::string>& names) {
    std::string text;
    for (const std::string& name : names) {
        text += concat(text.empty() ? "" : ", ", quote(name));
    }
    return concat('{', text, '}');
}

void pack_names(Packer& out, const std::vector<std::string>& names) {
    out.number(names.size());
    for (const std::string& name : names) {
        out.text(name);
    }
}

std::vector<std::string> unpack_names(Unpacker& in) {
    std::vector<std::string> names(in.number());
    for (std::string& name : names) {
        name = in.text();
    }
    return names;
}

}  // namespace cistern::config
