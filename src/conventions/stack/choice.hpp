/// \file
/// The part of a run that a request asks for.
#pragma once

#include "conventions/stack/dimensions.hpp"

namespace cistern::stack {

/// Variables are as `as_arrays` gives them, by their paths in the iteration.
struct Choice {
    std::map<std::string, Track<Variable>> variables;  ///< But for the next two.
    SharedAxes::Lists lists;
    Track<Variable> time;  ///< Empty if the run has none.
    std::vector<std::string> remarks;
};

/// \throws NotFoundError for a name in `only`, and the error of an object that cannot be read.
[[nodiscard]] Choice choose(const description::Run& run, const Request& request,
                            const Files& files);

/// The path of the variable that CF's attribute `bounds` names; empty if there is none.
[[nodiscard]] std::string bounds_of(const description::Run& run, const Variable& variable);

/// `path` from the request's group on. Nothing if it lies outside.
[[nodiscard]] std::optional<std::string> path_within(const Request& request,
                                                     const std::string& path);

/// Whether the request asks for this object, which lies within its group.
[[nodiscard]] bool is_asked_for(const Request& request, const std::string& path);

}  // namespace cistern::stack
