/// \file
/// The program's commands, each with the values of its command line.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace cistern::program {

/// The exit status.
enum class Status : std::uint8_t {
    success = 0,
    negative =
        1,  ///< The command worked, and its answer is no: no iteration, damage, a difference.
    failure = 2,
};

struct Ls {
    std::string path = ".";
    std::optional<std::uint64_t> iteration;
    bool no_attributes = false;
    bool no_open = false;
    bool json = false;
};

struct Latest {
    std::string path;
    bool file = false;
    bool verified = false;
    bool json = false;
};

struct Stats {
    std::string path;
    std::vector<std::string> names;
    std::optional<std::uint64_t> iteration;
    bool all = false;
    bool json = false;
};

struct Check {
    std::vector<std::string> paths;
    std::optional<std::uint64_t> iteration;
    bool json = false;
};

struct Diff {
    std::array<std::string, 2> paths;
    std::vector<std::string> names;
    std::optional<std::uint64_t> iteration;
    std::optional<std::uint64_t> other;  ///< The second path's iteration, if that is another.
    double absolute = 0;
    double relative = 0;
    std::vector<std::string> excluded;
};

struct Plot {
    std::string path;
    std::string name;
    std::optional<std::uint64_t> iteration;
    std::string output;
    std::string slice;
    std::string member;
    std::optional<double> min;
    std::optional<double> max;
    bool log = false;
    unsigned bins = 0;  ///< With 0, the user has not asked for a histogram.
    bool line = false;
    std::string against;
};

struct Xdmf {
    std::vector<std::string> paths;
    std::string output;
    bool full_paths = false;
    bool splash = false;
    bool split = false;
    bool verbose = false;
};

struct Vtkhdf {
    std::vector<std::string> paths;
    std::string directory;
    bool paraview_5_11 = false;
    unsigned partitions = 0;  ///< With 0, their number follows the size.
};

struct Netcdf {
    std::string path;
    std::vector<std::string> names;
    std::string output;
    std::string group;
    std::vector<std::uint64_t> iterations;
    std::vector<std::string> excluded;
};

struct Repack {
    std::vector<std::string> paths;
    std::optional<std::uint64_t> iteration;
    std::string compression;
    std::optional<bool> checksum;
    std::string directory;
    std::map<std::string, std::string> rule;  ///< Keys that change values, with their text.
    std::vector<std::string> only;            ///< Patterns for the datasets that it holds for.
    bool json = false;
};

struct Prune {
    std::string path;
    std::optional<std::uint64_t> keep;
    std::optional<std::uint64_t> every;
    std::optional<std::uint64_t> follow;
    bool dry_run = false;
    bool json = false;
};

struct Recover {
    std::vector<std::string> paths;
    bool force = false;
};

struct Seal {
    std::vector<std::string> paths;
    std::optional<std::uint64_t> iteration;
    bool force = false;
};

struct Salvage {
    std::string path;
    std::string output;
    std::string compression = "none";
};

struct Tune {
    std::string directory;
    std::uint64_t seconds = 60;
    std::uint64_t mebibytes = 64;  ///< For each rank.
};

struct Export {
    std::string path;
    std::string group;
    std::optional<std::uint64_t> iteration;
    std::string output;
    std::vector<std::string> columns;
};

struct Import {
    std::string input;
    std::string path;
    std::string group;
    std::optional<std::uint64_t> iteration;
    std::vector<std::string> columns;
    std::string compression = "none";
    bool replace = false;
};

/// \name Commands
/// Each throws what keeps it from doing its work.
/// \{
Status run(const Ls& command);
Status run(const Latest& command);
Status run(const Stats& command);
Status run(const Check& command);
Status run(const Diff& command);
Status run(const Plot& command);
Status run(const Xdmf& command);
Status run(const Vtkhdf& command);
Status run(const Netcdf& command);
Status run(const Repack& command);
Status run(const Prune& command);
Status run(const Recover& command);
Status run(const Seal& command);
Status run(const Salvage& command);
Status run(const Tune& command);
Status run(const Export& command);
Status run(const Import& command);
/// \}

}  // namespace cistern::program
