/// \file
/// A field with named axes, and netCDF's readers as judges.
#pragma once

#include "write/checkpoint/fixture.hpp"

namespace test {

struct Linked : Checkpoints {
    /// Unlike `write`, it opens no `Reader`.
    void commit_with(std::uint64_t id, const Work& work,
                     cistern::Access access = cistern::Access::create,
                     const cistern::Options& options = {}) const {
        auto out = open(access, options);
        cistern::Writer step = out.begin(id);
        work(step);
        step.commit();
    }

    [[nodiscard]] cistern::Reader read(std::uint64_t id) const {
        return cistern::Series::open(series).read(id);
    }

    /// The numbers from `first` on, in a row of `width` for each rank.
    void put_rows(cistern::Writer& step, const std::string& name, std::size_t width,
                  const cistern::DatasetOptions& options = {}, int first = 1) const {
        step.put(name, numbers(width, first + rank * static_cast<int>(width)),
                 cistern::joined({1, width}), options);
    }

    /// The numbers from 10 on.
    void put_line(cistern::Writer& step, const std::string& name, std::size_t count,
                  const cistern::DatasetOptions& options = {}) const {
        step.put(name, numbers(rank == 0 ? count : 0, 10), cistern::joined(), options);
    }

    [[nodiscard]] Ints rows(std::size_t width, int first = 1) const {
        return numbers(width * static_cast<std::size_t>(ranks), first);
    }

    /// Runs `script` once with each of netCDF4 and h5netcdf. `axes(name)` gives the axes of a
    /// variable of the iteration, and `load(group)` a group as xarray's dataset.
    void judge(const std::filesystem::path& path, std::uint64_t id,
               const std::string& script) const {
        check_with_h5py(path, "ranks, root = " + std::to_string(ranks) + ", 'data/" +
                                  std::to_string(id) + "/'\nscript = '''" + script + R"('''
import h5netcdf, netCDF4, xarray
for engine, File in ('netcdf4', netCDF4.Dataset), ('h5netcdf', h5netcdf.File):
    def axes(name):
        with File(sys.argv[1], 'r') as file:
            return tuple(file[root + name].dimensions)
    def load(group=''):
        return xarray.load_dataset(sys.argv[1], group=(root + group).rstrip('/'), engine=engine)
    exec(script)
)");
    }
};

}  // namespace test
