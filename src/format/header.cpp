#include "format/header.hpp"

#include "base/decimal.hpp"

#include <cistern/version.hpp>

#include <algorithm>
#include <limits>

namespace cistern::format {

namespace {

constexpr std::size_t most_iteration_digits = 20;

}  // namespace

std::vector<std::uint64_t> iterations_among(std::span<const std::string_view> names) {
    std::vector<std::uint64_t> ids;
    for (const std::string_view name : names) {
        if (const auto id = parse_decimal(name); id && name.size() <= most_iteration_digits) {
            ids.push_back(*id);
        }
    }
    std::ranges::sort(ids);
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
    return ids;
}

std::optional<std::string> find_iteration(
    std::uint64_t id, const std::function<bool(const std::string&)>& has_child) {
    // Trying each width takes the same time however many iterations there are.
    for (std::string name = std::to_string(id); name.size() <= most_iteration_digits;
         name.insert(0, 1, '0')) {
        if (has_child(name)) {
            return "/data/" + name;
        }
    }
    return std::nullopt;
}

std::int32_t saturated_id(std::uint64_t id) {
    return static_cast<std::int32_t>(
        std::min<std::uint64_t>(id, std::numeric_limits<std::int32_t>::max()));
}

Attribute topology_attribute(std::string name, const Topology& topology) {
    const Type& count = type_of<std::uint64_t>();
    Value value = to_value(topology);
    value.type = Type::compound(24, {{"x", 0, count}, {"y", 8, count}, {"z", 16, count}});
    value.shape = {};
    return {std::move(name), std::move(value)};
}

std::vector<Attribute> splash_attributes(std::int32_t max_id, const Topology& ranks,
                                         bool compressed) {
    return {{"max_id", to_value(max_id)},
            topology_attribute("mpi_size", ranks),
            {"compression", to_value(compressed)},
            c_string_attribute("splashVersion", "1.7.0"),
            c_string_attribute("splashFormat", std::to_string(splash_major) + ".0")};
}

std::vector<Attribute> header_attributes(std::uint64_t id, int ranks, bool compressed) {
    std::vector<Attribute> attributes =
        splash_attributes(saturated_id(id), {static_cast<std::uint64_t>(ranks), 1, 1}, compressed);
    attributes.push_back({"cisternFormat", to_value(format_version)});
    attributes.push_back(c_string_attribute("cisternVersion", version));
    return attributes;
}

void add_header(Model& model, std::uint64_t id, int ranks, bool compressed) {
    Object& header = model.require_group("header");
    for (Attribute& attribute : header_attributes(id, ranks, compressed)) {
        header.attributes.set(std::move(attribute));
    }
    model.require_group("data");
}

}  // namespace cistern::format
