/// \file
/// A field with named axes, and netCDF's readers as judges.
#pragma once

#include "write/collector/checkpoints.hpp"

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

    /// As `check_with_h5py`, with `root` the path of the iteration's group.
    static void judge(const std::filesystem::path& path, std::uint64_t id,
                      const std::string& script) {
        check_with_h5py(path, "root = 'data/" + std::to_string(id) + "/'\n" + script);
    }
};

}  // namespace test
