// cistern-bench-format: making a file's metadata in memory, with `format` and with libhdf5.

#include "format/encode/encode.hpp"
#include "hdf5/attribute.hpp"
#include "hdf5/file.hpp"
#include "hdf5/space.hpp"
#include "hdf5/storage.hpp"
#include "statistics.hpp"

#include <CLI/CLI.hpp>

#include <cstdio>

namespace {

using namespace cistern;

constexpr std::uint64_t row_chunks = 100;
constexpr std::string_view measuring = "make the file";

using Attributes = std::array<format::Attribute, 3>;

Attributes usual_attributes() {
    return {{{"unit", to_value("m/s")},
             {"scale", to_value(1.5)},
             {"origin", to_value(std::vector{0.0, 1.0, 2.0})}}};
}

Storage small_storage() { return {{64}, {}, {}}; }

/// Three axes, and chunks of one byte, so that libhdf5 spends its time on the index.
Storage chunked_storage(std::uint64_t chunks) {
    return {{(chunks - 1) / (row_chunks * row_chunks) + 1, row_chunks, row_chunks}, {1, 1, 1}, {}};
}

void encode(const format::Model& model) {
    std::ignore = format::encode(model, format::superblock_bytes, [](auto, auto) {});
}

void datasets_with_format(std::uint64_t count) {
    const Attributes attributes = usual_attributes();
    format::Model model;
    for (std::uint64_t i = 0; i < count; ++i) {
        format::Object& object =
            model.add("data/0/" + std::to_string(i),
                      format::Dataset{type_of<float>(), small_storage(), format::Contiguous{i}});
        for (const format::Attribute& attribute : attributes) {
            object.attributes.set(attribute);
        }
    }
    encode(model);
}

void chunks_with_format(std::uint64_t count) {
    const auto read = [](std::uint64_t number, std::span<format::Chunk> batch) {
        for (format::Chunk& chunk : batch) {
            chunk = {number, number, 1};
            ++number;
        }
    };
    format::Model model;
    model.add("x", format::Dataset{type_of<char>(), chunked_storage(count),
                                   format::Chunked{count, read}});
    encode(model);
}

h5::File file_in_memory() {
    const h5::Properties access(h5::check(H5Pcreate(H5P_FILE_ACCESS), measuring));
    h5::set_format_bounds(access);
    h5::check(H5Pset_fapl_core(access, std::size_t{1} << 20U, false), measuring);
    return h5::File(h5::check(H5Fcreate("memory", H5F_ACC_TRUNC, H5P_DEFAULT, access), measuring));
}

void datasets_with_libhdf5(std::uint64_t count) {
    const Attributes attributes = usual_attributes();
    const h5::File file = file_in_memory();
    const h5::Space space = h5::make_space(small_storage().shape);
    const h5::Properties creation = h5::creation_properties(small_storage(), h5::Fill::never);
    h5::AttributeWriter writer;
    for (std::uint64_t i = 0; i < count; ++i) {
        const h5::Dataset dataset(
            h5::check(H5Dcreate2(file, std::to_string(i).c_str(), H5T_NATIVE_FLOAT, space,
                                 H5P_DEFAULT, creation, H5P_DEFAULT),
                      measuring));
        for (const format::Attribute& attribute : attributes) {
            writer.create(dataset, attribute.name, attribute.value);
        }
    }
}

void chunks_with_libhdf5(std::uint64_t count) {
    const Storage storage = chunked_storage(count);
    const h5::File file = file_in_memory();
    const h5::Dataset dataset(
        h5::check(H5Dcreate2(file, "x", H5T_NATIVE_CHAR, h5::make_space(storage.shape), H5P_DEFAULT,
                             h5::creation_properties(storage, h5::Fill::never), H5P_DEFAULT),
                  measuring));
    for (std::uint64_t i = 0; i < count; ++i) {
        const std::array<hsize_t, 3> offset{i / row_chunks / row_chunks,
                                            i / row_chunks % row_chunks, i % row_chunks};
        h5::check(H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, offset.data(), 1, "x"), measuring);
    }
}

using Work = void (*)(std::uint64_t count);

bench::Summary measure(Work work, std::uint64_t count, std::size_t repeats) {
    std::vector<bench::Cost> costs(repeats);
    for (bench::Cost& cost : costs) {
        cost = bench::cost_of([&] { work(count); }, [] {});
    }
    return bench::summarize(costs);
}

}  // namespace

int main(int argc, char** argv) {
    std::vector<std::uint64_t> datasets{1000, 100'000};
    std::vector<std::uint64_t> chunks{1'000'000, 10'000'000};
    std::uint64_t peer_limit = 1'000'000;
    std::size_t repeats = 3;
    CLI::App app("Times the making of a file's metadata, in memory. It needs no mpirun.");
    app.option_defaults()->always_capture_default();
    app.add_option("--datasets", datasets, "Datasets, with 3 attributes each")->delimiter(',');
    app.add_option("--chunks", chunks, "Chunks of one dataset")
        ->delimiter(',')
        ->check(CLI::PositiveNumber);
    app.add_option("--peer-limit", peer_limit, "The largest count that libhdf5 is timed on");
    app.add_option("-r,--repeats", repeats, "Runs of each")->check(CLI::Range(1, 1000));
    CLI11_PARSE(app, argc, argv);

    const auto compare = [&](const char* what, std::uint64_t count, Work ours, Work peer) {
        const bench::Summary summary = measure(ours, count, repeats);
        std::printf("%10ju %-9s %10.5f %8.1f", std::uintmax_t{count}, what, summary.lower_quartile,
                    static_cast<double>(summary.peak_bytes) / 1e6);
        if (count <= peer_limit) {
            const double seconds = measure(peer, count, repeats).lower_quartile;
            std::printf(" %10.5f %6.0f", seconds, seconds / summary.lower_quartile);
        }
        std::printf("\n");
    };
    try {
        std::printf("%31s %8s %10s %6s\n", "format s", "peak MB", "libhdf5 s", "ratio");
        for (const std::uint64_t count : datasets) {
            compare("datasets", count, datasets_with_format, datasets_with_libhdf5);
        }
        for (const std::uint64_t count : chunks) {
            compare("chunks", count, chunks_with_format, chunks_with_libhdf5);
        }
    } catch (const std::exception& error) {
        std::fprintf(stderr, "cistern-bench-format: %s\n", error.what());
        return 1;
    }
}
