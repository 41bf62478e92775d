/// \file
/// Python as a judge of files, and as another program that writes them.
///
/// A *script* is a line or two of Python, which sees `h5py`, `np`, the file's `path`, and the file
/// `f` if that has been opened. Anything longer is a function in a .py file beside the test, and
/// `python_call` gives the script that calls it. A failed `assert` fails the test.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <source_location>
#include <string>
#include <vector>

namespace test {

/// A Python with h5py; one that also has hdf5plugin; and one with HDF5 2 and openPMD's tools.
std::string python();
std::string conda_python();
std::string openpmd_python();

/// The script that calls `function` of the .py file that is named as the caller's source is. Each
/// parameter gets what has its name: one of `numbers`, the count of `ranks`, or what a script sees.
std::string python_call(const std::string& function,
                        const std::map<std::string, std::int64_t>& numbers = {},
                        std::source_location caller = std::source_location::current());

/// The command that runs a script. With a `mode` of h5py's, it opens `path` as `f`.
std::vector<std::string> python_command(const std::filesystem::path& path,
                                        const std::string& script, const std::string& mode = "",
                                        const std::string& interpreter = python());

/// \name Collective. Rank 0 runs a script, with the file unopened, or opened as the name says
/// \{
void run_python(const std::filesystem::path& path, const std::string& script,
                const std::string& interpreter = python());
void check_with_h5py(const std::filesystem::path& file, const std::string& script,
                     const std::string& interpreter = python());
void edit_with_h5py(const std::filesystem::path& file, const std::string& script);
void create_with_h5py(const std::filesystem::path& file, const std::string& script);
/// \}

}  // namespace test
