/// \file
/// Lists any HDF5 file, whoever wrote it, and sums up its numbers: `read_any_file FILE`. No MPI.

#include <cistern/cistern.hpp>

#include <iostream>
#include <numeric>

namespace {

void show(const cistern::Reader& file, const std::string& name) {
    const cistern::DatasetInfo info = file.info(name);
    std::cout << name << ": " << info.type << ' ' << info.shape;
    try {
        // Whatever the stored width, byte order and compression.
        const std::vector<double> values = file.read<double>(name);
        std::cout << ", sum " << std::accumulate(values.begin(), values.end(), 0.0) << '\n';
    } catch (const cistern::Error& error) {
        std::cout << ", not summed: " << error.what() << '\n';
    }
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 2) {
        std::cerr << "usage: read_any_file FILE\n";
        return 2;
    }
    const auto file = cistern::Reader::open_file(argv[1]);
    for (const std::string& name : file.datasets()) {
        show(file, name);
    }
    return 0;
} catch (const cistern::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
