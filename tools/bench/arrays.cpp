#include "arrays.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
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

/// Along axis 0 the sample is mirrored, since a jump would cost some methods more than others.
void sample_row(std::span<float> row, const std::vector<float>& sample, const Triple& at) {
    const std::uint64_t planes = sample.size() / (sample_side * sample_side);
    const std::uint64_t turn = at[0] % (2 * planes);
    const std::uint64_t plane = std::min(turn, 2 * planes - 1 - turn);
    for (std::size_t x = 0; x < row.size(); ++x) {
        row[x] = sample[(plane * sample_side + at[1]) * sample_side + (at[2] + x) % sample_side];
    }
}

void fill_columns(std::vector<float>& array, const ColumnMap& map, std::size_t dataset) {
    array.resize(map.levels() * map.ids.size());
    for (std::size_t index = 0; index < array.size(); ++index) {
        fill_row({&array[index], 1}, dataset,
                 {dataset, index / map.ids.size(), map.ids[index % map.ids.size()]});
    }
}

void fill_array(std::vector<float>& array, const Workload& workload, std::size_t dataset) {
    if (!workload.maps.empty()) {
        fill_columns(array, workload.maps[workload.map_of[dataset]], dataset);
        return;
    }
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
                const std::span<float> values = cells.subspan(row * buffer[2] + start[2], shape[2]);
                const Triple at{offset[0] + z, offset[1] + y, offset[2]};
                if (workload.is_sampled) {
                    sample_row(values, workload.sample, at);
                } else {
                    fill_row(values, dataset, at);
                }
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

std::vector<float> read_sample(const std::filesystem::path& file) {
    constexpr std::uint64_t plane_bytes = sample_side * sample_side * sizeof(float);
    std::error_code error;
    const std::uintmax_t bytes = std::filesystem::file_size(file, error);
    std::vector<float> sample(error ? 0 : bytes / plane_bytes * (plane_bytes / sizeof(float)));
    std::ifstream in(file, std::ios::binary);
    if (sample.empty() || bytes % plane_bytes != 0 ||
        !in.read(reinterpret_cast<char*>(sample.data()), static_cast<std::streamsize>(bytes))) {
        throw std::runtime_error("--sample: expected a file of float32 in planes of 128 x 128");
    }
    return sample;
}

std::span<float> interior(const Workload& workload, std::span<float> cells,
                          std::vector<float>& scratch) {
    if (workload.ghost == 0) {
        return cells;
    }
    const Triple buffer = as_triple(workload.buffer(), 1);
    const Triple start = as_triple(workload.start(), 0);
    const Triple shape = as_triple(workload.blocks.front().shape, 1);
    scratch.resize(shape[0] * shape[1] * shape[2]);
    float* next = scratch.data();
    for (std::uint64_t z = start[0]; z < start[0] + shape[0]; ++z) {
        for (std::uint64_t y = start[1]; y < start[1] + shape[1]; ++y) {
            next = std::copy_n(&cells[(z * buffer[1] + y) * buffer[2] + start[2]], shape[2], next);
        }
    }
    return scratch;
}

void erase(Arrays& arrays) {
    for (auto& array : arrays) {
        std::ranges::fill(array, ghost_value);
    }
}

void verify(const Workload& workload, const Arrays& arrays, double tolerance) {
    const auto is_close = [&](double one, double other) {
        return std::abs(one - other) <= tolerance;
    };
    std::vector<float> expected;
    for (std::size_t dataset = 0; dataset < arrays.size(); ++dataset) {
        fill_array(expected, workload, dataset);
        if (!std::ranges::equal(arrays[dataset], expected, is_close)) {
            throw std::runtime_error('"' + workload.datasets[dataset] + "\" came back changed");
        }
    }
}

}  // namespace bench
