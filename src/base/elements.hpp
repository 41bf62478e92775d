/// \file
/// What an attribute's value holds, in whatever shape it is stored.
#pragma once

#include <cistern/data.hpp>

#include <string>
#include <vector>

namespace cistern {

/// The type without any array around it. Writers differ in whether a list is an array type, or has
/// an axis.
[[nodiscard]] Type innermost(const Type& type);

/// Each is empty for a value of another kind.
[[nodiscard]] std::vector<double> numbers_in(const Value& value);
[[nodiscard]] std::vector<std::string> texts_in(const Value& value);
/// The texts, cut at white space.
[[nodiscard]] std::vector<std::string> words_in(const Value& value);

}  // namespace cistern
