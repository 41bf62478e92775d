// A program as it was written for libSplash: it writes a field and particles, and reads them back.
// It needs C++11, and the CMake target Splash::Splash.

#include <splash/splash.h>

using namespace splash;

namespace {

const hsize_t nx = 8;
const hsize_t ny = 4;

bool writeAndRead(hsize_t rank, hsize_t ranks) {
    // The ranks stand in a row along x.
    ParallelDataCollector collector(MPI_COMM_WORLD, MPI_INFO_NULL, Dimensions(ranks, 1, 1), 10);
    DataCollector::FileCreationAttr attr;
    collector.open("classic", attr);  // Iteration 100 goes to classic_100.h5.

    // The interior of a buffer with one ghost cell on each side.
    const Dimensions interior(nx, ny, 1);
    const Selection cells(Dimensions(nx + 2, ny + 2, 1), interior, Dimensions(1, 1, 0));
    const std::vector<float> density(cells.size.getScalarSize(), static_cast<float>(rank));
    collector.write(100, ColTypeFloat(), 2, cells, "fields/density", density.data());

    const double unit = 1e18;
    collector.writeAttribute(100, ColTypeDouble(), "fields/density", "unitSI", &unit);

    // Particles are joined in rank order. Rank 0 has none.
    const std::vector<double> x(3 * rank, 0.5);
    collector.write(100, ColTypeDouble(), 1, Dimensions(x.size(), 1, 1), "particles/x", x.data());
    collector.close();

    attr.fileAccType = DataCollector::FAT_READ;
    collector.open("classic", attr);
    const int32_t last = collector.getMaxID();

    std::vector<float> mine(interior.getScalarSize());
    Dimensions sizeRead;
    collector.read(last, interior, Dimensions(rank * nx, 0, 0), "fields/density", sizeRead,
                   mine.data());

    double unitRead = 0;
    collector.readAttributeInfo(last, "fields/density", "unitSI").read(ColTypeDouble(), &unitRead);
    collector.close();

    return mine == std::vector<float>(mine.size(), static_cast<float>(rank)) && unitRead == unit;
}

}  // namespace

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int rank = 0;
    int ranks = 1;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    bool isIntact = false;
    try {
        isIntact = writeAndRead(static_cast<hsize_t>(rank), static_cast<hsize_t>(ranks));
    } catch (const DCException& error) {  // All ranks get it, so none is left waiting.
        std::cerr << error.what() << '\n';
    }
    MPI_Finalize();
    return isIntact ? 0 : 1;
}
