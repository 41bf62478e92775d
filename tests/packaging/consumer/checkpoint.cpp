#include "checkpoint.hpp"

#include <cistern/cistern.hpp>

std::vector<int> round_trip(const std::vector<int>& values) {
    cistern::ParallelDataCollector series(MPI_COMM_WORLD, "consumer", cistern::Access::create,
                                          cistern::Options::parse("compression = 'gzip'"));
    auto step = series.begin(1);
    step.write("values", values);
    step.commit();

    const auto last = series.read(1);
    return last.read<int>("values", last.share("values"));
}
