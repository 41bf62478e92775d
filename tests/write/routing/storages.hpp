/// \file
/// The ways in which a dataset may be stored, for tests whose results must not depend on them.
#pragma once

#include "write/collector/harness.hpp"

namespace test {

/// One of them for each `seed`. Filters and subfiles go to the direct engine, which has them with
/// every HDF5.
inline cistern::Options storage_for(unsigned seed) {
    using cistern::Engine;
    switch (seed % 5) {
        case 1:
            return {.engine = Engine::direct, .compression = cistern::Compression::gzip()};
        case 2:
            return {.engine = Engine::direct, .subfiles = 2};
        case 3:
            return {.datasets = {{"*", {.resizable = true}}}};
        default:
            return {};
    }
}

}  // namespace test
