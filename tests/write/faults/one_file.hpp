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
    test::check_with_h5py(file, R"(
import pathlib
notes = list(pathlib.Path(sys.argv[1]).parent.glob('*.expected'))
assert notes
for note in notes:
    found = {}
    def add(path, item):
        if isinstance(item, h5py.Dataset):
            values = item[...].ravel()
            weights = 2 * np.arange(values.size, dtype='u8') + 1
            found[path] = str((values.size + int((weights * values).sum())) % 2**64)
    if note.suffixes[0] == '.killed':  # Opening it for writing must do no harm either.
        try:
            h5py.File(note.with_suffix(''), 'r+').close()
        except OSError:
            continue
    with h5py.File(note.with_suffix(''), 'r') as file:
        file['data'].visititems(add)
    assert found == dict(line.split() for line in note.read_text().splitlines()), note
)");
}

/// Collective. Rank 0 runs a script in which `h5py` and `np` are imported and `path` is set.
inline void run_python(const std::filesystem::path& path, const std::string& script) {
    test::barrier();
    if (test::rank() == 0) {
        const std::string start = "import sys, h5py, numpy as np\npath = sys.argv[1]\n";
        BOOST_CHECK_EQUAL(test::run({test::python(), "-c", start + script, path}), 0);
    }
    test::barrier();
}

}  // namespace faults
