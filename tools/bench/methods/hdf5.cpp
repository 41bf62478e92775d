// Parallel HDF5 with the MPI-IO driver: as its manual teaches, and tuned. Every rank is told the
// global shape and its offset, so nothing is gathered.

#include "hdf5/handle.hpp"
#include "method.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <bit>
#include <stdexcept>

namespace bench {
namespace {

namespace h5 = cistern::h5;

template <class Result>
Result ok(Result result) {
    return h5::check(result, "run plain HDF5");
}

std::vector<hsize_t> dims(const Shape& shape) { return {shape.begin(), shape.end()}; }

h5::Space space_of(const Shape& shape) {
    return h5::Space(
        ok(H5Screate_simple(static_cast<int>(shape.size()), dims(shape).data(), nullptr)));
}

h5::Space selection(const Shape& whole, const Shape& offset, const Shape& shape) {
    h5::Space space = space_of(whole);
    ok(H5Sselect_hyperslab(space, H5S_SELECT_SET, dims(offset).data(), nullptr, dims(shape).data(),
                           nullptr));
    return space;
}

h5::Properties mpi_access(MPI_Comm comm) {
    h5::Properties access(ok(H5Pcreate(H5P_FILE_ACCESS)));
    ok(H5Pset_fapl_mpio(access, comm, MPI_INFO_NULL));
    return access;
}

h5::Properties transfer_properties(H5FD_mpio_xfer_t mode) {
    h5::Properties transfer(ok(H5Pcreate(H5P_DATASET_XFER)));
    ok(H5Pset_dxpl_mpio(transfer, mode));
    return transfer;
}

/// H5Z-ZFP's mode of fixed accuracy takes a mode, a spare word, and the tolerance's two words.
void set_zfp(hid_t creation, double tolerance) {
    constexpr H5Z_filter_t zfp = 32013;
    constexpr unsigned fixed_accuracy = 3;
    if (H5Zfilter_avail(zfp) <= 0) {
        throw std::runtime_error("HDF5 lacks the zfp filter; give its file with --plugin");
    }
    const auto words = std::bit_cast<std::array<unsigned, 2>>(tolerance);
    const std::array<unsigned, 4> values{fixed_accuracy, 0, words[0], words[1]};
    ok(H5Pset_filter(creation, zfp, H5Z_FLAG_MANDATORY, values.size(), values.data()));
}

/// Compressed chunks are under 1 MiB and end where the tiles do, so that ranks exchange nothing.
h5::Properties creation_properties(const Workload& workload, bool with_zfp) {
    h5::Properties creation(ok(H5Pcreate(H5P_DATASET_CREATE)));
    if (workload.compressed) {
        std::vector<hsize_t> chunk;
        for (const std::uint64_t extent : workload.global) {
            chunk.push_back(std::min<hsize_t>(extent, 32));
        }
        chunk.back() = workload.global[chunk.size() - 1] / workload.grid.elements();
        ok(H5Pset_chunk(creation, static_cast<int>(chunk.size()), chunk.data()));
        if (with_zfp) {
            set_zfp(creation, workload.tolerance());
        } else {
            ok(H5Pset_shuffle(creation));
            ok(H5Pset_deflate(creation, 1));
        }
        ok(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
    }
    return creation;
}

h5::Group create_group(hid_t parent, const char* name) {
    return h5::Group(ok(H5Gcreate2(parent, name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)));
}

void write_attributes(hid_t dataset, const Workload& workload) {
    const h5::Space scalar(ok(H5Screate(H5S_SCALAR)));
    for (const std::string& name : workload.attributes) {
        const h5::Attribute attribute(ok(H5Acreate2(dataset, name.c_str(), H5T_NATIVE_DOUBLE,
                                                    scalar, H5P_DEFAULT, H5P_DEFAULT)));
        ok(H5Awrite(attribute, H5T_NATIVE_DOUBLE, &attribute_value));
    }
}

void verify_attributes(hid_t dataset, const Workload& workload) {
    for (const std::string& name : workload.attributes) {
        const h5::Attribute attribute(ok(H5Aopen(dataset, name.c_str(), H5P_DEFAULT)));
        double value = 0;
        ok(H5Aread(attribute, H5T_NATIVE_DOUBLE, &value));
        if (value != attribute_value) {
            throw std::runtime_error("attribute \"" + name + "\" came back changed");
        }
    }
}

/// `transfer` is `H5Dwrite` or `H5Dread`.
template <class Transfer>
void transfer_blocks(Transfer transfer, hid_t dataset, const Workload& workload, float* cells,
                     hid_t properties) {
    const Shape buffer = workload.buffer();
    const h5::Space memory = selection(buffer, workload.start(), workload.blocks.front().shape);
    for (const Box& box : workload.blocks) {
        const h5::Space file = selection(workload.global, box.offset, box.shape);
        ok(transfer(dataset, H5T_NATIVE_FLOAT, memory, file, properties, cells));
        cells += buffer.elements();
    }
}

/// A rank's columns in a dataset, and in memory.
struct ColumnSpaces {
    explicit ColumnSpaces(const ColumnMap& map)
        : file(space_of(map.global)), memory(space_of({map.levels() * map.ids.size()})) {
        ok(H5Sselect_none(file));
        std::vector<hsize_t> start(map.global.size());
        std::vector<hsize_t> count = dims(map.global);
        for (const auto& [first, length] : map.runs()) {
            start.back() = first;
            count.back() = length;
            ok(H5Sselect_hyperslab(file, H5S_SELECT_OR, start.data(), nullptr, count.data(),
                                   nullptr));
        }
    }

    h5::Space file;
    h5::Space memory;
};

std::vector<ColumnSpaces> column_spaces(const Workload& workload) {
    return {workload.maps.begin(), workload.maps.end()};
}

void read_file(Job& job, hid_t access, hid_t transfer, bool with_attributes) {
    const h5::File file(ok(H5Fopen(job.hdf5_file().c_str(), H5F_ACC_RDONLY, access)));
    const h5::Group group(
        ok(H5Gopen2(file, ("data/" + std::to_string(job.iteration)).c_str(), H5P_DEFAULT)));
    const std::vector<ColumnSpaces> columns = column_spaces(job.workload);
    for (std::size_t index = 0; index < job.arrays.size(); ++index) {
        const h5::Dataset dataset(
            ok(H5Dopen2(group, job.workload.datasets[index].c_str(), H5P_DEFAULT)));
        float* const cells = job.arrays[index].data();
        if (columns.empty()) {
            transfer_blocks(H5Dread, dataset, job.workload, cells, transfer);
        } else {
            const ColumnSpaces& spaces = columns[job.workload.map_of[index]];
            ok(H5Dread(dataset, H5T_NATIVE_FLOAT, spaces.memory, spaces.file, transfer, cells));
        }
        if (with_attributes) {
            verify_attributes(dataset, job.workload);
        }
    }
}

/// Contiguous datasets, and one hyperslab per block.
class Hdf5 : public Method {
public:
    explicit Hdf5(H5FD_mpio_xfer_t mode) : mode_(mode) {}

    /// HDF5 compresses only in collective writes, and would else write columns value by value.
    [[nodiscard]] bool supports(const Workload& workload, Phase /*phase*/) const override {
        return (!workload.compressed && workload.maps.empty()) || mode_ == H5FD_MPIO_COLLECTIVE;
    }

    void write(Job& job) override {
        const h5::File file(ok(H5Fcreate(job.hdf5_file().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT,
                                         access_properties(job))));
        const h5::Group group =
            create_group(create_group(file, "data"), std::to_string(job.iteration).c_str());
        const h5::Properties creation = dataset_properties(job.workload);
        if (!job.workload.maps.empty()) {
            write_columns(job, group, creation);
            return;
        }
        const h5::Properties transfer = transfer_properties(mode_);
        const h5::Space space = space_of(job.workload.global);
        for (std::size_t index = 0; index < job.arrays.size(); ++index) {
            const h5::Dataset dataset(
                ok(H5Dcreate2(group, job.workload.datasets[index].c_str(), H5T_NATIVE_FLOAT, space,
                              H5P_DEFAULT, creation, H5P_DEFAULT)));
            write_blocks(dataset, job.workload, job.arrays[index], transfer);
            write_attributes(dataset, job.workload);
        }
    }

    void read(Job& job) override {
        read_file(job, mpi_access(job.comm), transfer_properties(mode_), false);
    }

protected:
    [[nodiscard]] virtual h5::Properties access_properties(const Job& job) const {
        return mpi_access(job.comm);
    }
    [[nodiscard]] virtual h5::Properties dataset_properties(const Workload& workload) const {
        return creation_properties(workload, is_lossy());
    }
    virtual void write_blocks(hid_t dataset, const Workload& workload, std::span<float> cells,
                              hid_t transfer) {
        transfer_blocks(H5Dwrite, dataset, workload, cells.data(), transfer);
    }

    [[nodiscard]] virtual bool joins_datasets() const { return false; }

private:
    void write_columns(Job& job, hid_t group, hid_t creation) const {
        const Workload& workload = job.workload;
        const std::vector<ColumnSpaces> columns = column_spaces(workload);
        const h5::Properties transfer = transfer_properties(H5FD_MPIO_COLLECTIVE);
        std::vector<h5::Dataset> datasets;
        std::vector<hid_t> in_memory;
        std::vector<hid_t> in_file;
        std::vector<const void*> cells;
        for (std::size_t index = 0; index < job.arrays.size(); ++index) {
            const ColumnSpaces& spaces = columns[workload.map_of[index]];
            datasets.emplace_back(
                ok(H5Dcreate2(group, workload.datasets[index].c_str(), H5T_NATIVE_FLOAT,
                              spaces.file, H5P_DEFAULT, creation, H5P_DEFAULT)));
            write_attributes(datasets.back(), workload);
            in_memory.push_back(spaces.memory);
            in_file.push_back(spaces.file);
            cells.push_back(job.arrays[index].data());
        }
#if H5_VERSION_GE(1, 14, 0)
        if (joins_datasets()) {
            std::vector<hid_t> ids(datasets.begin(), datasets.end());
            std::vector<hid_t> types(ids.size(), H5T_NATIVE_FLOAT);
            ok(H5Dwrite_multi(ids.size(), ids.data(), types.data(), in_memory.data(),
                              in_file.data(), transfer, cells.data()));
            return;
        }
#endif
        for (std::size_t index = 0; index < datasets.size(); ++index) {
            ok(H5Dwrite(datasets[index], H5T_NATIVE_FLOAT, in_memory[index], in_file[index],
                        transfer, cells[index]));
        }
    }

    H5FD_mpio_xfer_t mode_;
};

/// Each block is one run of the file, and its rank writes it independently: an array of one axis is
/// contiguous, and any other has a chunk for each block. Nothing is filled, ghost cells are packed
/// away first, and the metadata stays in memory until all ranks write it together. Columns of
/// all datasets go in one collective call.
class Hdf5Tuned final : public Hdf5 {
public:
    Hdf5Tuned() : Hdf5(H5FD_MPIO_INDEPENDENT) {}

    /// A dataset's chunks have one shape, which uneven tiles lack.
    [[nodiscard]] bool supports(const Workload& workload, Phase /*phase*/) const override {
        return !workload.compressed && (workload.global.size() <= 1 || workload.is_even);
    }

    /// Ranks that only read need no MPI-IO, and HDF5 has more caches without it.
    void read(Job& job) override { read_file(job, H5P_DEFAULT, H5P_DEFAULT, false); }

private:
    [[nodiscard]] h5::Properties access_properties(const Job& job) const override {
        constexpr hsize_t mebibyte = 1 << 20;
        h5::Properties access = mpi_access(job.comm);
        ok(H5Pset_libver_bounds(access, H5F_LIBVER_LATEST, H5F_LIBVER_LATEST));
        ok(H5Pset_coll_metadata_write(access, true));
        ok(H5Pset_meta_block_size(access, mebibyte));
        ok(H5Pset_alignment(access, mebibyte, 4096));
        H5AC_cache_config_t cache{};
        cache.version = H5AC__CURR_CACHE_CONFIG_VERSION;
        ok(H5Pget_mdc_config(access, &cache));
        cache.evictions_enabled = false;
        cache.incr_mode = H5C_incr__off;
        cache.flash_incr_mode = H5C_flash_incr__off;
        cache.decr_mode = H5C_decr__off;
        cache.dirty_bytes_threshold = 32 * mebibyte;
        ok(H5Pset_mdc_config(access, &cache));
        return access;
    }

    [[nodiscard]] h5::Properties dataset_properties(const Workload& workload) const override {
        h5::Properties creation(ok(H5Pcreate(H5P_DATASET_CREATE)));
        if (workload.global.size() > 1) {
            const Shape& block = workload.blocks.front().shape;
            ok(H5Pset_chunk(creation, static_cast<int>(block.size()), dims(block).data()));
        }
        ok(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
        ok(H5Pset_obj_track_times(creation, false));
        return creation;
    }

    void write_blocks(hid_t dataset, const Workload& workload, std::span<float> cells,
                      hid_t transfer) override {
        if (workload.ghost == 0) {
            Hdf5::write_blocks(dataset, workload, cells, transfer);
            return;
        }
        const Box& tile = workload.blocks.front();
        ok(H5Dwrite(dataset, H5T_NATIVE_FLOAT, space_of(tile.shape),
                    selection(workload.global, tile.offset, tile.shape), transfer,
                    interior(workload, cells, packed_).data()));
    }

    [[nodiscard]] bool joins_datasets() const override { return true; }

    std::vector<float> packed_;
};

class Hdf5Zfp final : public Hdf5 {
public:
    Hdf5Zfp() : Hdf5(H5FD_MPIO_COLLECTIVE) {}

    [[nodiscard]] bool supports(const Workload& workload, Phase phase) const override {
        return workload.is_sampled && phase == Phase::write;
    }
    [[nodiscard]] bool is_lossy() const override { return true; }
};

}  // namespace

void load_plugin(const std::filesystem::path& file) {
    void* const plugin = dlopen(file.c_str(), RTLD_NOW);
    void* const describe = plugin != nullptr ? dlsym(plugin, "H5PLget_plugin_info") : nullptr;
    if (describe == nullptr) {
        throw std::runtime_error(file.string() + " is not an HDF5 plugin");
    }
    // The plugins of the Python package hdf5plugin must be told which HDF5 library to call.
    Dl_info library{};
    if (void* const initialise = dlsym(plugin, "init_filter");
        initialise != nullptr && dladdr(dlsym(RTLD_DEFAULT, "H5open"), &library) != 0) {
        reinterpret_cast<int (*)(const char*)>(initialise)(library.dli_fname);
    }
    ok(H5Zregister(reinterpret_cast<const void* (*)()>(describe)()));
}

std::unique_ptr<Method> make_hdf5_zfp() { return std::make_unique<Hdf5Zfp>(); }

std::unique_ptr<Method> make_hdf5_tuned() { return std::make_unique<Hdf5Tuned>(); }

void read_with_stock_hdf5(Job& job) { read_file(job, H5P_DEFAULT, H5P_DEFAULT, true); }

std::unique_ptr<Method> make_hdf5_collective() {
    return std::make_unique<Hdf5>(H5FD_MPIO_COLLECTIVE);
}

std::unique_ptr<Method> make_hdf5_independent() {
    return std::make_unique<Hdf5>(H5FD_MPIO_INDEPENDENT);
}

}  // namespace bench
