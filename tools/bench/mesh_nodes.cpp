// A field on nodes with shuffled ids, beside plain HDF5's point selection and a joined dataset.

#include "hdf5/handle.hpp"
#include "meshes.hpp"

#include <cistern/cistern.hpp>

#include <numeric>
#include <random>

namespace bench {
namespace {

using namespace cistern;

constexpr const char* hdf5_points = "plain HDF5's point selection";
constexpr const char* joined_write = "a joined write";
constexpr const char* joined_read = "a joined read";
constexpr const char* first_write = "Nodes, first field";
constexpr const char* later_write = "Nodes, later field";
constexpr const char* collective_read = "Nodes, collective read";
constexpr const char* local_read = "Nodes, local read";

/// This rank's nodes. Each has its id as its value.
struct Nodes {
    Nodes(const MeshTimer& timer, double scale)
        : count(std::max<std::uint64_t>(static_cast<std::uint64_t>(1e7 * scale), 1000)) {
        std::vector<hsize_t> all(count);
        std::iota(all.begin(), all.end(), 0);
        std::ranges::shuffle(all, std::mt19937_64(1));
        const auto edge = [&](int rank) { return std::ssize(all) * rank / timer.ranks; };
        ids.assign(all.begin() + edge(timer.rank), all.begin() + edge(timer.rank + 1));
        values.assign(ids.begin(), ids.end());
        first = static_cast<std::uint64_t>(edge(timer.rank));
    }

    std::uint64_t count;
    std::uint64_t first = 0;  ///< Of this rank's rows in a joined dataset.
    std::vector<hsize_t> ids;
    std::vector<double> values;
};

/// It sorts the points first: HDF5 takes quadratic time for a collective write of unsorted ones.
void write_points(const std::filesystem::path& path, const Nodes& nodes) {
    std::vector<std::pair<hsize_t, double>> points(nodes.ids.size());
    std::ranges::transform(nodes.ids, nodes.values, points.begin(),
                           [](hsize_t id, double value) { return std::pair(id, value); });
    std::ranges::sort(points);
    std::vector<hsize_t> ids(points.size());
    std::vector<double> values(points.size());
    std::ranges::transform(points, ids.begin(), [](const auto& point) { return point.first; });
    std::ranges::transform(points, values.begin(), [](const auto& point) { return point.second; });

    const auto ok = [](auto result) { return h5::check(result, "run plain HDF5"); };
    const hsize_t total = nodes.count;
    const hsize_t mine = nodes.ids.size();
    const h5::Properties access(ok(H5Pcreate(H5P_FILE_ACCESS)));
    const h5::Properties transfer(ok(H5Pcreate(H5P_DATASET_XFER)));
    ok(H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL));
    ok(H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE));
    const h5::File file(ok(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access)));
    const h5::Space stored(ok(H5Screate_simple(1, &total, nullptr)));
    const h5::Space memory(ok(H5Screate_simple(1, &mine, nullptr)));
    const h5::Dataset dataset(ok(
        H5Dcreate2(file, "u", H5T_NATIVE_DOUBLE, stored, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)));
    ok(H5Sselect_elements(stored, H5S_SELECT_SET, mine, ids.data()));
    ok(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, memory, stored, transfer, values.data()));
}

void write_field(const MeshTimer& timer, const Nodes& nodes, const Block& block) {
    ParallelDataCollector out(MPI_COMM_WORLD, timer.series(), Access::create);
    Writer step = out.begin(0);
    step.write("u", nodes.values, block);
    step.commit();
}

void time_read(MeshTimer& timer, const char* step, const Nodes& nodes, const Block& block) {
    std::vector<double> values(nodes.values.size(), -1);
    timer.time(step, [&] {
        ParallelDataCollector series(MPI_COMM_WORLD, timer.series(), Access::read_only);
        const Reader in = series.read(0);
        if (step == std::string_view(collective_read)) {
            series.read_into(in, "u", values, block);
        } else {
            in.read_into("u", values, block);
        }
    });
    if (values != nodes.values) {
        throw std::runtime_error(std::string(step) + ": the values came back changed");
    }
}

}  // namespace

std::vector<MeshResult> measure_nodes(const Settings& settings) {
    MeshTimer timer(settings);
    const Nodes nodes(timer, settings.scale);
    const std::uint64_t bytes = nodes.count * sizeof(double);
    for (int repeat = 0; repeat < settings.repeats; ++repeat) {
        timer.time_write(joined_write, bytes, [&] { write_field(timer, nodes, joined()); });
        time_read(timer, joined_read, nodes,
                  placed({nodes.count}, {nodes.first}, {nodes.ids.size()}));
        Block block = joined();
        timer.time_write(first_write, bytes, [&] {
            block = indexed(nodes.count, nodes.ids);
            write_field(timer, nodes, block);
        });
        timer.time_write(later_write, bytes, [&] { write_field(timer, nodes, block); });
        time_read(timer, collective_read, nodes, block);
        time_read(timer, local_read, nodes, block);
    }
    // It takes seconds, so one run says enough. It comes last, as it leaves the heap large.
    timer.time_write(hdf5_points, bytes,
                     [&] { write_points(timer.directory / "plain.h5", nodes); });

    const double own_bytes =
        static_cast<double>(nodes.ids.size() * (sizeof(hsize_t) + sizeof(double)));
    return {timer.compare(first_write, hdf5_points, 0.2),
            timer.compare(later_write, joined_write, 4),
            timer.compare(collective_read, joined_read, 4),
            timer.compare(local_read, joined_read, 4),
            {"Nodes, extra memory", "the rank's ids and rows", "MB",
             timer.peak_bytes(first_write) / 1e6, own_bytes / 1e6, 3}};
}

}  // namespace bench
