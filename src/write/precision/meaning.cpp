#include "write/precision/meaning.hpp"

#include "base/cast.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "base/nearby.hpp"
#include "base/type_node.hpp"
#include "read/attribute.hpp"
#include "write/precision/markers.hpp"

namespace cistern::precision {
namespace {

using Paths = std::vector<std::string>;

/// CF's attributes that list the names of coordinates.
constexpr std::array<std::string_view, 4> coordinate_lists{"coordinates", "bounds", "climatology",
                                                           "node_coordinates"};
/// Those that mark a scale, a mesh, a group of strings or rows, and big integers.
constexpr std::array<std::string_view, 4> kind_marks{"CLASS", "mesh_type", "ObjType", "NumLimbs"};

constexpr std::size_t most_levels = 64;
constexpr long double most_limbs = 65536;

bool is_named_exactly(std::string_view pattern, std::string_view name) {
    pattern.remove_prefix(std::min(pattern.find_first_not_of('/'), pattern.size()));
    std::string unescaped;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
        at += pattern[at] == '\\' && at + 1 < pattern.size() ? 1U : 0U;
        unescaped += pattern[at];
    }
    return unescaped == name;
}

/// Of a component of an openPMD record. Particles must stay within their patches.
Role openpmd_role(std::string_view path) {
    const std::string_view record = last_part(parent_path(path));
    if (record == "position" || record == "positionOffset") {
        return Role::coordinates;
    }
    const bool is_structure =
        last_part(path) == "id" || path.find("/particlePatches/") != std::string_view::npos;
    return is_structure ? Role::structure : Role::data;
}

/// Every place at which CF's search could find what the dataset `user` names.
Paths places_named_by(const std::string& user, const Value& list) {
    Paths places;
    for (std::string_view name : words_in(list)) {
        while (name.starts_with('/') || name.starts_with("./") || name.starts_with("../")) {
            name.remove_prefix(name.find('/') + 1);
        }
        std::ranges::move(paths_near(user, std::string(name)), std::back_inserter(places));
    }
    return places;
}

/// The members that make a group what an attribute says it is, without a mesh's points.
Paths structure_of(std::string_view attribute, const Value& value) {
    const bool is_count = is_number(value.type) && value.shape.elements() == 1;
    const long double number = is_count ? long_double_at(value.type, value.bytes.data()) : 0;
    Paths members;
    if (attribute == "mesh_type") {
        members = {"types", "offsets", "connectivity"};
        for (std::size_t level = 0; words_in(value) == Paths{"amr"} && level < most_levels;
             ++level) {
            members.push_back(concat("level_", level, "/boxes"));
        }
    } else if (attribute == "ObjType" && number == 2) {  // Strings, whose values are their bytes.
        members = {"segments", "values"};
    } else if (attribute == "ObjType" && number == 3) {
        members = {"segments"};
    } else if (attribute == "NumLimbs") {
        while (static_cast<long double>(members.size()) < std::min(number, most_limbs)) {
            members.push_back(concat("Limb_", members.size()));
        }
    }
    return members;
}

}  // namespace

std::vector<DatasetRule> rules_for(Role role, const std::string& name,
                                   std::span<const DatasetRule> rules) {
    std::vector<DatasetRule> chosen;
    std::ranges::copy_if(rules, std::back_inserter(chosen), [&](const DatasetRule& rule) {
        return role == Role::data ||
               (role == Role::coordinates && is_named_exactly(rule.pattern, name));
    });
    return chosen;
}

bool is_note(std::string_view path, std::string_view attribute) {
    return is_marker(attribute) || std::ranges::count(coordinate_lists, attribute) > 0 ||
           std::ranges::count(kind_marks, attribute) > 0 || attribute == given_type_attribute ||
           (attribute == "unitSI" && openpmd_role(path) != Role::data);
}

Notes read_notes(const format::decode::Object& object, std::string_view path) {
    Notes notes;
    for (const format::decode::Attribute& stored : attributes_of(object)) {
        if (!is_note(path, stored.name())) {
            continue;
        }
        const reader::Attribute attribute(object.file(), stored);
        const Type type = attribute.info().type;
        if (type.kind() == Type::Kind::string || type.kind() == Type::Kind::variable_string ||
            (is_convertible(type, type) && is_writable(type))) {
            notes.emplace(stored.name(), attribute.value());
        }
    }
    return notes;
}

Paths Roles::learn_note(const std::string& path, std::string_view attribute, const Value& value) {
    Paths changed;
    const auto assign = [&](const std::string& dataset, Role role) {
        if (Role& known = named_[dataset]; known < role) {
            known = role;
            changed.push_back(dataset);
        }
    };
    const std::string group = path.empty() ? path : path + '/';
    if (std::ranges::count(coordinate_lists, attribute) > 0) {
        for (const std::string& place : places_named_by(path, value)) {
            assign(place, Role::coordinates);
        }
    } else if (attribute == "CLASS" && words_in(value) == Paths{"DIMENSION_SCALE"}) {
        assign(path, Role::coordinates);
    } else if (attribute == "unitSI") {
        assign(path, openpmd_role(path));
    } else if (attribute == "mesh_type") {
        for (const char* const member : {"points", "x", "y", "z"}) {
            assign(group + member, Role::coordinates);
        }
    }
    for (const std::string& member : structure_of(attribute, value)) {
        assign(group + member, Role::structure);
    }
    return changed;
}

Paths Roles::learn_axes(const std::string& path, std::span<const std::string> dimensions) {
    Paths changed;
    for (const std::string& name : dimensions) {
        for (const std::string& place : paths_near(path, name)) {
            if (axes_.insert(place).second) {
                changed.push_back(place);
            }
        }
    }
    return changed;
}

Role Roles::of(const std::string& path, std::size_t axes) const {
    const auto named = named_.find(path);
    return std::max(named == named_.end() ? Role::data : named->second,
                    axes == 1 && axes_.contains(path) ? Role::coordinates : Role::data);
}

}  // namespace cistern::precision
