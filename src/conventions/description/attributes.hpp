/// \file
/// Numbers and texts in attributes, and paths. Other programs may use an attribute's name for
/// something else, so a value of another kind counts as none.
#pragma once

#include <cistern/detail/description.hpp>
#include "base/elements.hpp"

namespace cistern::description {

/// An attribute that is one number, or one text.
[[nodiscard]] std::optional<double> number_of(const Attributes& attributes, std::string_view name);
[[nodiscard]] std::optional<std::string> text_of(const Attributes& attributes,
                                                 std::string_view name);

/// Either part may be empty.
[[nodiscard]] std::string joined_path(std::string_view group, std::string_view name);

/// Those of the sorted `variables` that lie below `group`.
template <class Variables>
[[nodiscard]] auto variables_below(Variables& variables, const std::string& group) {
    if (group.empty()) {
        return std::span(variables);
    }
    const auto first_from = [&](const std::string& path) {
        return std::ranges::lower_bound(variables, path, {}, &Variable::path);
    };
    return std::span(first_from(group + '/'), first_from(group + char{'/' + 1}));
}

}  // namespace cistern::description
