/// \file
/// A series of small checkpoints, and ways to damage them.
#pragma once

#include "write/collector/harness.hpp"

#include <fstream>

namespace test {

struct Checkpoints : Run {
    /// Runs `work` on a file per iteration, and on one file for all.
    void for_each_form(const std::function<void()>& work) {
        for (const char* name : {"sim", "all.h5"}) {
            BOOST_TEST_CONTEXT(name) {
                series = directory / name;
                work();
            }
        }
    }

    void commit(const Ids& ids, const cistern::Options& options = {}) const {
        auto out = open(cistern::Access::create, options);
        std::ranges::for_each(ids, [&](std::uint64_t id) { write_mark(out, id); });
    }

    [[nodiscard]] Ids ids() const { return open(cistern::Access::read_only).iterations(); }

    [[nodiscard]] std::filesystem::path file(std::uint64_t id) const {
        return cistern::Series::open(series).file(id);
    }

    /// Collective.
    void replace(std::uint64_t id, const std::string& contents) const {
        on_first_rank([&] { std::ofstream(file(id)) << contents; });
    }

    void cut_short(std::uint64_t id) const {
        on_first_rank([&] { resize_file(file(id), file_size(file(id)) - 1); });
    }

    /// Collective. Runs a script that changes the file `f`.
    void change(std::uint64_t id, const std::string& script) const {
        edit_with_h5py(file(id), script);
    }
};

}  // namespace test
