/// \file
/// What each convention adds to the description of a variable or an iteration.
#pragma once

#include "conventions/description/objects.hpp"

namespace cistern::description {

/// Its record, units and factors.
void add_units(Objects& objects, Variable& variable);

/// The geometry and the rulers of an openPMD mesh or a libSplash domain.
void add_rulers(Objects& objects, Variable& variable);

/// The coordinates of its named axes, and those that CF's attributes name. Each of those becomes
/// a `coordinate`, and has its units.
void add_coordinates(Objects& objects, Variable& variable);

/// Marks the variable that holds it, if one does.
[[nodiscard]] std::optional<Time> find_time(Objects& objects, const Attributes& file_attributes);

/// These two also give the kinds to the variables' axes.
void find_meshes(Iteration& iteration);
void find_species(Iteration& iteration);

}  // namespace cistern::description
