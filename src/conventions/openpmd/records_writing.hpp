/// \file
/// What openPMD's meshes and particle records have in common.
#pragma once

#include "conventions/common.hpp"

#include <cistern/openpmd.hpp>

namespace cistern::openpmd {

inline constexpr std::string_view meshes_group = "meshes";
inline constexpr std::string_view particles_group = "particles";

/// The members of a `Dimension`, in the order of the attribute `unitDimension`.
inline constexpr std::array base_quantities{&Dimension::length,
                                            &Dimension::mass,
                                            &Dimension::time,
                                            &Dimension::current,
                                            &Dimension::temperature,
                                            &Dimension::amount,
                                            &Dimension::luminous_intensity};

/// Where a component and its record lie. For a scalar record they are the same.
struct Paths {
    Paths(std::string_view parent, std::string_view name)
        : record(conventions::child(parent, name.substr(0, name.find('/')))),
          component(conventions::child(parent, name)) {}

    std::string record;
    std::string component;
};

/// \throws UsageError unless `name` is one word of letters, digits and `_`.
void check_word(std::string_view name);

/// Sets the attributes that every record and component has, and rejects a name that is not
/// `record` or `record/component`.
Paths describe_component(Writer& writer, std::string_view parent, std::string_view name,
                         const Quantity& quantity);

void set_constant(Writer& writer, std::string_view path, const Value& value, const Shape& shape);

}  // namespace cistern::openpmd
