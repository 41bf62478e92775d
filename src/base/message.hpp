/// \file
/// Building the texts of errors, and reporting what cannot be thrown.
#pragma once

#include <sstream>
#include <string>
#include <string_view>

namespace cistern {

/// A user's name in double quotes, on one line, and shortened if it is very long.
[[nodiscard]] std::string quote(std::string_view name);

/// The parts, one after the other.
template <class... Parts>
[[nodiscard, gnu::cold]] std::string concat(const Parts&... parts) {
    std::ostringstream out;
    (out << ... << parts);
    return out.str();
}

/// To the program's `WarningHandler`, or else one line on standard error, behind `cistern: `.
void warn(std::string_view message) noexcept;

}  // namespace cistern
