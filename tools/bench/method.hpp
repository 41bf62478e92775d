/// \file
/// A way to write and read a workload. Each has a file in `methods/` and a line in `method.cpp`.
#pragma once

#include "arrays.hpp"
#include "workload.hpp"

#include <mpi.h>

#include <filesystem>
#include <map>
#include <memory>
#include <string>

namespace bench {

/// What a method works on.
struct Job {
    MPI_Comm comm;
    int rank;
    int ranks;
    std::filesystem::path directory;  ///< Exists, and is empty before a write.
    Workload workload;
    Arrays arrays;
    int iteration = 0;  ///< The one to write or read.

    [[nodiscard]] std::filesystem::path series() const { return directory / "out"; }
    [[nodiscard]] std::filesystem::path file(const std::string& suffix) const {
        return directory / ("out_" + std::to_string(iteration) + suffix);
    }
    /// A method that writes HDF5 writes the group `/data/ITERATION` of this file. Stock HDF5 then
    /// verifies it.
    [[nodiscard]] std::filesystem::path hdf5_file() const { return file(".h5"); }
};

enum class Phase : std::uint8_t {
    write,    ///< A run of one iteration, from opening to closing.
    sync,     ///< The same, until its files are on the disk.
    tenth,    ///< The tenth iteration of a run.
    read,     ///< Each rank reads the blocks that it wrote.
    restart,  ///< Fewer ranks read even parts along axis 0.
};

/// All members but `supports` and `breakdown` are collective.
class Method {
public:
    virtual ~Method() = default;

    [[nodiscard]] virtual bool supports(const Workload& /*workload*/, Phase /*phase*/) const {
        return true;
    }

    /// Whether values may change by `Workload::tolerance`. Such a method only writes.
    [[nodiscard]] virtual bool is_lossy() const { return false; }

    /// A run is `open`, a `write` for each iteration, and `close`. The two around it are not timed.
    virtual void before_run(Job& /*job*/) {}
    virtual void open(Job& /*job*/) {}
    /// Writes the datasets and their attributes, so that a reader finds them.
    virtual void write(Job& job) = 0;
    virtual void close() {}
    virtual void after_run() {}

    /// Reads the blocks of `job.workload` into `job.arrays`.
    virtual void read(Job& job) = 0;

    /// The seconds that the last write spent on each of its steps, if the method can tell.
    [[nodiscard]] virtual std::map<std::string, double> breakdown() const { return {}; }
};

[[nodiscard]] std::vector<std::string> method_names();
[[nodiscard]] std::unique_ptr<Method> make_method(const std::string& name);

/// Registers the HDF5 filter in a plugin's file. \throws std::runtime_error
void load_plugin(const std::filesystem::path& file);

/// Reads `job.hdf5_file()` into `job.arrays` with HDF5 alone, and checks its attributes.
void read_with_stock_hdf5(Job& job);

std::unique_ptr<Method> make_raw();
std::unique_ptr<Method> make_raw_early();
std::unique_ptr<Method> make_hdf5_collective();
std::unique_ptr<Method> make_hdf5_independent();
std::unique_ptr<Method> make_hdf5_tuned();
std::unique_ptr<Method> make_hdf5_zfp();
std::unique_ptr<Method> make_cistern_default();
std::unique_ptr<Method> make_cistern_durable();
std::unique_ptr<Method> make_cistern_unsealed();
std::unique_ptr<Method> make_cistern_mpio();
std::unique_ptr<Method> make_cistern_subfiles();
std::unique_ptr<Method> make_cistern_change();
std::unique_ptr<Method> make_cistern_async();
std::unique_ptr<Method> make_cistern_rounded();
std::unique_ptr<Method> make_cistern_doubles();
std::unique_ptr<Method> make_cistern_store_as();
std::unique_ptr<Method> make_classic();
std::unique_ptr<Method> make_adios2_default();
std::unique_ptr<Method> make_adios2_tuned();
std::unique_ptr<Method> make_adios2_direct();
std::unique_ptr<Method> make_pnetcdf_collective();
std::unique_ptr<Method> make_pnetcdf_independent();

}  // namespace bench
