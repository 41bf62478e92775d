/// \file
/// From a variable in the course of a run to one array and its attributes.
///
/// Where all iterations mark missing values and pack numbers alike, the array has the stored values
/// and the attributes that say so. Otherwise no one set of attributes would be true, and the array
/// has the values that they stand for.
#pragma once

#include "conventions/stack/values.hpp"

namespace cistern::stack {

/// The same variable in the terms of an array: of a fixed size, and with the axes of an element
/// that is itself an array after its own. Finding the length of texts may mean reading them.
/// \throws MismatchError if its number of axes changes.
[[nodiscard]] Track<Variable> as_arrays(const Track<Variable>& track, const Files& files);

/// The attributes of an object, over the iterations that have that object.
struct AttributeHistory {
    Attributes constant;
    /// Each as a variable whose `constant` holds all its elements.
    std::map<std::string, Track<Variable>> changing;

    /// Takes over `other`'s attributes, in the place of any of their names.
    void overwrite(AttributeHistory other);
    void erase(const std::string& name);
};

[[nodiscard]] AttributeHistory history_of(const Track<Attributes>& track);

/// A variable of these values, which lie in no file.
[[nodiscard]] Variable variable_of(std::string path, Value values);

struct Piled {
    std::shared_ptr<const Values::State> values;
    AttributeHistory attributes;
};

/// \param track What `as_arrays` gives. A variable without a path is the ruler of its one axis.
/// \param shape Of one iteration; no variable's is larger.
/// \throws MismatchError for types, units or calendars that do not go together.
[[nodiscard]] Piled pile_up(const Track<Variable>& track, const Shape& shape, bool has_places,
                            std::shared_ptr<const Files> files);

/// \throws MismatchError, which says that the variable has `what`.
[[noreturn]] void refuse_unlike(const std::string& path, const std::string& what);

}  // namespace cistern::stack
