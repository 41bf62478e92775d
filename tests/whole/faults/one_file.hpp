/// \file
/// What the tests of the one-file form share.
#pragma once

#include "support/support.hpp"

#include <cistern/cistern.hpp>

#include <fstream>
#include <map>
#include <random>
#include <sstream>

namespace faults {

/// Values that do not compress, and differ for each seed and rank.
inline std::vector<std::uint64_t> noise(std::size_t count, std::uint64_t seed) {
    std::mt19937_64 dice(seed * 100 + static_cast<std::uint64_t>(test::rank()));
    std::vector<std::uint64_t> values(count);
    std::ranges::generate(values, dice);
    return values;
}

inline std::string bytes_of(const std::filesystem::path& file) {
    std::ostringstream bytes;
    bytes << std::ifstream(file, std::ios::binary).rdbuf();
    return bytes.str();
}

/// For the path of each dataset, a sum that depends on all its values and their order.
using Contents = std::map<std::string, std::uint64_t>;

inline Contents contents_of(const std::filesystem::path& file) {
    Contents contents;
    const cistern::Series series = cistern::Series::open(file);
    for (const std::uint64_t id : series.iterations()) {
        const cistern::Reader step = series.read(id);
        for (const std::string& name : step.datasets()) {
            const std::vector<std::uint64_t> values = step.read<std::uint64_t>(name);
            std::uint64_t sum = values.size();
            for (std::size_t index = 0; index < values.size(); ++index) {
                sum += (2 * index + 1) * values[index];
            }
            contents[std::to_string(id) + '/' + name] = sum;
        }
    }
    return contents;
}

/// Notes beside a file what h5py is to find in it.
inline void expect(const std::filesystem::path& file, const Contents& contents) {
    std::ofstream note(file.native() + ".expected");
    for (const auto& [path, sum] : contents) {
        note << path << ' ' << sum << '\n';
    }
}

/// Collective. Has h5py check all such notes in the directory of `file`.
inline void check_expectations(const std::filesystem::path& file) {
    test::check_with_h5py(file, test::python_call("check_expectations"));
}

}  // namespace faults
