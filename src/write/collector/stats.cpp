#include "write/collector/stats.hpp"

namespace cistern::collector {
namespace {

/// In the order of `transport::Phase`.
constexpr std::array<PhaseTime WriteStats::*, transport::phases> phase_times{
    &WriteStats::wait,     &WriteStats::plan,  &WriteStats::compress,
    &WriteStats::metadata, &WriteStats::write, &WriteStats::publish};

double seconds(std::uint64_t nanoseconds) { return static_cast<double>(nanoseconds) * 1e-9; }

}  // namespace

WriteStats own_stats(const transport::Counters& counters, int rank) {
    WriteStats stats;
    stats.bytes_in = counters.bytes_in;
    stats.bytes_stored = counters.bytes_stored;
    for (std::size_t phase = 0; phase < transport::phases; ++phase) {
        const double time = seconds(counters.nanoseconds[phase]);
        stats.*phase_times[phase] = {time, time, rank};
    }
    return stats;
}

WriteStats gather_stats(const transport::Counters& counters, const comm::Communicator& comm) {
    std::vector<std::uint64_t> mine(counters.nanoseconds.begin(), counters.nanoseconds.end());
    mine.insert(mine.end(), {counters.bytes_in, counters.bytes_stored});
    const std::vector<std::uint64_t> all = comm.all_gather(mine);

    WriteStats stats;
    for (int rank = 0; rank < comm.size(); ++rank) {
        const std::uint64_t* const row = &all[static_cast<std::size_t>(rank) * mine.size()];
        for (std::size_t phase = 0; phase < transport::phases; ++phase) {
            if (PhaseTime& time = stats.*phase_times[phase];
                seconds(row[phase]) > time.slowest_seconds) {
                time = {seconds(mine[phase]), seconds(row[phase]), rank};
            }
        }
        stats.bytes_in += row[transport::phases];
        stats.bytes_stored += row[transport::phases + 1];
    }
    return stats;
}

}  // namespace cistern::collector
