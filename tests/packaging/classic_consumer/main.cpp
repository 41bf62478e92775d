#include <splash/splash.h>

#include <vector>

#ifdef EXPECTED_STANDARD
static_assert(__cplusplus == EXPECTED_STANDARD, "Splash::Splash changed the language standard");
#endif

namespace {

bool round_trip(int rank, int ranks) {
    const splash::Dimensions grid(static_cast<hsize_t>(ranks), 1, 1);
    splash::ParallelDataCollector series(MPI_COMM_WORLD, MPI_INFO_NULL, grid, 1);
    splash::DataCollector::FileCreationAttr settings;
    splash::DataCollector::initFileCreationAttr(settings);
    series.open("consumer", settings);
    series.write(1, splash::ColTypeInt(), 1, splash::Selection(splash::Dimensions(1, 1, 1)),
                 "values", &rank);
    series.close();

    settings.fileAccType = splash::DataCollector::FAT_READ;
    series.open("consumer", settings);
    std::vector<int> all(static_cast<std::size_t>(ranks), -1);
    splash::Dimensions size;
    series.read(1, "values", size, all.data());
    series.close();
    series.finalize();
    return size == grid && all.back() == ranks - 1;
}

}  // namespace

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const bool same = round_trip(rank, ranks);
    MPI_Finalize();
    return same ? 0 : 1;
}
