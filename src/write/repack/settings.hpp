/// \file
/// What all steps of one repack share.
#pragma once

#include "write/precision/meaning.hpp"

#include <cistern/repack.hpp>

#include <map>
#include <set>

namespace cistern::repacking {

struct Settings : RepackOptions {
    /// Of the datasets that are not plain data, by their path from the root.
    std::map<std::string, precision::Role> roles = {};
    /// With `salvage`, and only on rank 0: the paths of the damaged objects, and of the groups
    /// whose attributes are.
    std::set<std::string> left_out = {};
    std::set<std::string> without_attributes = {};
};

}  // namespace cistern::repacking
