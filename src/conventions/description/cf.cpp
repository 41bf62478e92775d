/// \file
/// Units, coordinates and the time, as the CF conventions have them. openPMD's are translated.
#include "base/cast.hpp"
#include "base/message.hpp"
#include "base/nearby.hpp"
#include "conventions/description/meaning.hpp"

#include <filesystem>

namespace cistern::description {
namespace {

/// In the order of openPMD's `unitDimension`.
constexpr std::array base_units = {"m", "kg", "s", "A", "K", "mol", "cd"};

/// As in `m s-2`.
std::string si_units(const std::vector<double>& powers) {
    std::string units;
    for (std::size_t i = 0; i < base_units.size(); ++i) {
        if (powers[i] != 0) {
            units.append(units.empty() ? "" : " ").append(base_units[i]);
            units.append(powers[i] == 1 ? "" : concat(powers[i]));
        }
    }
    return units.empty() ? "1" : units;
}

/// The variable of this name that `fits`, in the group of `user` or in the nearest one above.
template <class Fits>
Variable* find_nearby(Objects& objects, std::string_view user, std::string_view name,
                      const Fits& fits) {
    for (std::string_view group = user; !group.empty();) {
        group = parent_path(group);
        if (Variable* const found = objects.variable(joined_path(group, name));
            found != nullptr && !found->constant && fits(*found)) {
            return found;
        }
    }
    return nullptr;
}

/// A name with a slash is a path: from the iteration if it starts with one, else from the user.
Variable* find_named(Objects& objects, std::string_view user, const std::string& name) {
    if (name.find('/') == std::string::npos && name != "." && name != "..") {
        return find_nearby(objects, user, name, [](const Variable&) { return true; });
    }
    const std::filesystem::path path = std::filesystem::path("/") / parent_path(user) / name;
    return objects.variable(path.lexically_normal().relative_path());
}

/// The blank-separated words of an attribute.
std::vector<std::string> words_of(const Attributes& attributes, std::string_view name) {
    const auto found = attributes.find(name);
    return found != attributes.end() ? words_in(found->second) : std::vector<std::string>();
}

void make_coordinate(Objects& objects, Variable& variable) {
    if (variable.role == Variable::Role::data) {
        variable.role = Variable::Role::coordinate;
        add_units(objects, variable);
    }
}

bool may_be_time(const Variable& variable) {
    return !variable.constant && is_number(variable.type) && variable.shape.elements() == 1;
}

/// One number beside the iteration's other variables, which is called `time` or marked as that.
Variable* time_variable(Objects& objects, bool by_marks) {
    if (Variable* const named = objects.variable("time"); named != nullptr && may_be_time(*named)) {
        return named;
    }
    for (const std::string& path : by_marks ? objects.outermost() : std::vector<std::string>()) {
        Variable* const variable = objects.variable(path);
        if (variable != nullptr && may_be_time(*variable) &&
            (text_of(variable->attributes, "standard_name") == "time" ||
             text_of(variable->attributes, "axis") == "T")) {
            return variable;
        }
    }
    return nullptr;
}

std::optional<Time> time_attribute(const Attributes& attributes, bool is_openpmd) {
    const std::optional<double> time = number_of(attributes, "time");
    if (!time) {
        return std::nullopt;
    }
    if (std::optional<std::string> units = text_of(attributes, "time_units")) {
        return Time{*time, std::move(*units)};
    }
    const std::optional<double> seconds = number_of(attributes, "timeUnitSI");
    return Time{*time * seconds.value_or(1), seconds || is_openpmd ? "s" : ""};
}

}  // namespace

void add_units(Objects& objects, Variable& variable) {
    const Attributes& own = variable.attributes;
    variable.scale_factor = number_of(own, "scale_factor").value_or(1);
    variable.add_offset = number_of(own, "add_offset").value_or(0);
    variable.units = text_of(own, "units").value_or(text_of(own, "unit").value_or(""));
    for (const std::string& record : {variable.path, std::string(parent_path(variable.path))}) {
        const Attributes& attributes = objects.attributes(record);
        const auto powers = attributes.find("unitDimension");
        if (variable.record.empty() &&
            (powers != attributes.end() || attributes.contains("gridSpacing"))) {
            variable.record = record;
        }
        if (powers != attributes.end() && numbers_in(powers->second).size() == base_units.size()) {
            variable.units = si_units(numbers_in(powers->second));
            variable.unit_si = number_of(own, "unitSI").value_or(1);
            return;
        }
    }
    // Units that are spelled out are those of the stored values.
    variable.unit_si = variable.units.empty() ? number_of(own, "unitSI").value_or(1) : 1;
}

void add_coordinates(Objects& objects, Variable& variable) {
    for (Axis& axis : variable.axes) {
        if (axis.name.empty() || axis.ruler || axis.kind != Axis::Kind::plain) {
            continue;
        }
        const auto is_list = [&](const Variable& other) {
            return other.shape == Shape{axis.length} &&
                   (other.axes[0].name.empty() || other.axes[0].name == axis.name);
        };
        if (Variable* const list = find_nearby(objects, variable.path, axis.name, is_list)) {
            make_coordinate(objects, *list);
            axis.coordinates = list->path;
            axis.units = list->units;
            list->axes[0] = axis;
        }
    }
    for (const std::string& name : words_of(variable.attributes, "coordinates")) {
        if (Variable* const found = find_named(objects, variable.path, name)) {
            make_coordinate(objects, *found);
            variable.coordinates.push_back(found->path);
        } else {
            variable.absent_coordinates.push_back(name);
        }
    }
    for (const std::string& name : words_of(variable.attributes, "bounds")) {
        if (Variable* const found = find_named(objects, variable.path, name)) {
            make_coordinate(objects, *found);
        }
    }
}

std::optional<Time> find_time(Objects& objects, const Attributes& file_attributes) {
    std::optional<Time> stated =
        time_attribute(objects.attributes(""), file_attributes.contains("openPMD"));
    Variable* const variable =
        stated && !stated->units.empty() ? nullptr : time_variable(objects, !stated);
    if (variable == nullptr) {
        return stated;
    }
    add_units(objects, *variable);
    if (stated && variable->units.empty()) {
        return stated;
    }
    objects.skip_if_failing({variable->path}, [&] {
        const double stored = objects.reader().read<double>(variable->path).front();
        stated = {(stored * variable->scale_factor + variable->add_offset) * variable->unit_si,
                  variable->units, variable->path};
        variable->role = Variable::Role::time;
    });
    return stated;
}

}  // namespace cistern::description
