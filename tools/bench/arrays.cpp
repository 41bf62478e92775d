#include "arrays.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

namespace bench {
namespace {

constexpr float ghost_value = -7;

using Triple = std::array<std::uint64_t, 3>;

Triple as_triple(const Shape& shape, std::uint64_t missing) {
    Triple triple{missing, missing, missing};
    std::copy_backward(shape.begin(), shape.end(), triple.end());
    return triple;
}

/// In [0, 1).
float noise(std::uint32_t seed) {
    seed = (seed ^ (seed >> 16)) * 0x9e3779b1U;
    seed = (seed ^ (seed >> 15)) * 0x85ebca6bU;
    return static_cast<float>(static_cast<std::int32_t>((seed ^ (seed >> 13)) >> 8)) * 0x1p-24F;
}

/// Parabolic arcs in [-1, 1], of period 512. Unlike a sine, it vectorises.
float wave(std::uint32_t position) {
    const float phase = static_cast<float>(static_cast<std::int32_t>(position % 512) - 256) / 256;
    return 4 * phase * (1 - std::abs(phase));
}

void fill_row(std::span<float> row, std::size_t dataset, const Triple& at) {
    const auto z = static_cast<std::uint32_t>(at[0] + 37 * dataset);
    const auto y = static_cast<std::uint32_t>(at[1]);
    const auto seed = static_cast<std::uint32_t>((dataset << 28) + (at[0] << 18) + (at[1] << 9));
    const float amplitude = wave(z + 64) * wave(y + 128);
    auto x = static_cast<std::uint32_t>(at[2]);
    for (float& value : row) {
        value = amplitude * wave(x) + noise(seed + x) / 8192;
        ++x;
    }
}

void fill_array(std::vector<float>& array, const Workload& workload, std::size_t dataset) {
    const Triple buffer = as_triple(workload.buffer(), 1);
    const Triple start = as_triple(workload.start(), 0);
    const std::size_t size = workload.buffer().elements();
    array.assign(size * workload.blocks.size(), ghost_value);

    std::span<float> cells = array;
    for (const Box& box : workload.blocks) {
        const Triple offset = as_triple(box.offset, 0);
        const Triple shape = as_triple(box.shape, 1);
        for (std::uint64_t z = 0; z < shape[0]; ++z) {
            for (std::uint64_t y = 0; y < shape[1]; ++y) {
                const auto row = (start[0] + z) * buffer[1] + start[1] + y;
                fill_row(cells.subspan(row * buffer[2] + start[2], shape[2]), dataset,
                         {offset[0] + z, offset[1] + y, offset[2]});
            }
        }
        cells = cells.subspan(size);
    }
}

}  // namespace

Arrays make_arrays(const Workload& workload) {
    Arrays arrays(workload.datasets.size());
    for (std::size_t dataset = 0; dataset < arrays.size(); ++dataset) {
        fill_array(arrays[dataset], workload, dataset);
    }
    return arrays;
}

void erase(Arrays& arrays) {
    for (auto& array : arrays) {
        std::ranges::fill(array, ghost_value);
    }
}

void verify(const Workload& workload, const Arrays& arrays) {
    std::vector<float> expected;
    for (std::size_t dataset = 0; dataset < arrays.size(); ++dataset) {
        fill_array(expected, workload, dataset);
        if (arrays[dataset] != expected) {
            throw std::runtime_error('"' + workload.datasets[dataset] + "\" came back changed");
        }
    }
}

}  // namespace bench
