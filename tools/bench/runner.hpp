/// \file
/// Times the methods on one workload.
#pragma once

#include "machine.hpp"
#include "method.hpp"

#include <limits>
#include <set>

namespace bench {

struct Settings {
    std::vector<std::string> methods;
    std::set<Phase> phases;
    std::filesystem::path directory;  ///< The benchmark's own; emptied before every write.
    std::filesystem::path sample;     ///< For a workload that `is_sampled`.
    std::filesystem::path maps;       ///< For the workload `e3sm`.
    double scale = 1;
    int repeats = 5;
    /// A method is not repeated once it has spent this long on writing a workload.
    double patience_seconds = std::numeric_limits<double>::infinity();
    int restart_ranks = 0;
    bool verify = true;
    bool rotate = false;  ///< In `Phase::read`, each rank reads what another node has written.
};

/// All runs of one method in one phase. Each cost is that of the rank with the highest.
struct Samples {
    std::string method;
    Phase phase = Phase::write;
    std::vector<Cost> costs;
    std::uint64_t file_bytes = 0;
    std::map<std::string, double> breakdown;  ///< Of the fastest write.
};

struct Measurement {
    std::string workload;
    std::uint64_t bytes = 0;
    int ranks = 0;
    int restart_ranks = 0;
    std::vector<Samples> samples;  ///< By phase, then by method.
};

/// Collective over `MPI_COMM_WORLD`. The methods take turns, so that drift affects all alike.
[[nodiscard]] Measurement measure(const std::string& workload, const Settings& settings);

}  // namespace bench
