/// \file
/// What all steps of one repack share.
#pragma once

#include "read/source_files.hpp"
#include "write/precision/meaning.hpp"

#include <cistern/repack.hpp>

#include <map>

namespace cistern::repacking {

struct Settings : RepackOptions {
    /// Of the datasets that are not plain data, by their path from the root.
    std::map<std::string, precision::Role> roles = {};
    /// Many virtual datasets name the same few files, which are opened only once.
    std::shared_ptr<reader::SourceFiles> source_files = std::make_shared<reader::SourceFiles>();
};

}  // namespace cistern::repacking
