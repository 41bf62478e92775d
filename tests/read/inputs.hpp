/// \file
/// Files for the reader's tests, written by h5py.
#pragma once

#include "support/support.hpp"

#include <cistern/error.hpp>
#include <cistern/reader.hpp>

namespace test {

/// Runs a Python script with `h5py`, `np` and `sys` imported, `path` set, and `f` that file, opened
/// for writing with `options`.
inline std::filesystem::path h5py_file(const std::filesystem::path& path, const std::string& script,
                                       const std::string& options = "'w'") {
    const std::string program =
        "import sys, h5py, numpy as np\npath = sys.argv[1]\nf = h5py.File(path, " + options +
        ")\n" + script + "\nf.close()\n";
    BOOST_REQUIRE_EQUAL(run({python(), "-c", program, path}), 0);
    return path;
}

/// The same, in the test's scratch directory, and opened.
inline cistern::Reader made_by_h5py(const std::string& script, const std::string& options = "'w'") {
    return cistern::Reader::open_file(h5py_file(scratch() / "input.h5", script, options));
}

template <class T>
void check_equal(const std::vector<T>& found, const std::vector<T>& expected) {
    BOOST_CHECK_EQUAL_COLLECTIONS(found.begin(), found.end(), expected.begin(), expected.end());
}

}  // namespace test
