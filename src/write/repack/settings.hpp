/// \file
/// What all steps of one repack share.
#pragma once

#include "write/precision/meaning.hpp"

#include <cistern/repack.hpp>

#include <map>

namespace cistern::repacking {

struct Settings : RepackOptions {
    /// Of the datasets that are not plain data, by their path from the root.
    std::map<std::string, precision::Role> roles = {};
};

}  // namespace cistern::repacking
