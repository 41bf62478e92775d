/// \file
/// A rank's data. Each value follows from its dataset and its global position, so any
/// decomposition can be checked.
#pragma once

#include "workload.hpp"

#include <filesystem>
#include <span>
#include <vector>

namespace bench {

/// One array per dataset.
using Arrays = std::vector<std::vector<float>>;

/// Smooth waves plus a little noise, which compress about as a simulation's fields do; or the
/// workload's sample.
[[nodiscard]] Arrays make_arrays(const Workload& workload);

/// Reads planes of raw floats. \throws std::runtime_error for any other file.
[[nodiscard]] std::vector<float> read_sample(const std::filesystem::path& file);

/// Gives every cell the value of a ghost cell, which no dataset holds.
void erase(Arrays& arrays);

/// \throws std::runtime_error unless `arrays` are those of `make_arrays`, ghost cells included,
/// within `tolerance`.
void verify(const Workload& workload, const Arrays& arrays, double tolerance = 0);

/// A block's `cells` without the ghost cells: themselves, or a copy in `scratch`.
[[nodiscard]] std::span<float> interior(const Workload& workload, std::span<float> cells,
                                        std::vector<float>& scratch);

/// Calls `visit(dataset, box, cells)` for each block; `cells` include the ghost cells.
template <class Visit>
void for_each_block(const Workload& workload, Arrays& arrays, const Visit& visit) {
    if (workload.blocks.empty()) {
        return;
    }
    const std::size_t size = workload.buffer().elements();
    for (std::size_t dataset = 0; dataset < arrays.size(); ++dataset) {
        for (std::size_t block = 0; block < workload.blocks.size(); ++block) {
            visit(dataset, workload.blocks[block],
                  std::span(arrays[dataset]).subspan(block * size, size));
        }
    }
}

}  // namespace bench
