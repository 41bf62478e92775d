/// \file
/// The fixture of the tests that run on several ranks.
#pragma once

#include "classic/support.hpp"

namespace test::classic {

struct Parallel {
    void reopen(Mode mode) { open(dc, base, mode); }

    [[nodiscard]] std::filesystem::path file(int id) const {
        return base.string() + '_' + std::to_string(id) + ".h5";
    }

    /// This rank's block of a dataset that the ranks cut unevenly: row k is `k + 2` cells wide.
    [[nodiscard]] Domain tile(hsize_t depth = 1) const {
        const auto start = [](hsize_t row) { return row * (row + 3) / 2; };
        return {{start(position[0]), start(position[1]), 0},
                {position[0] + 2, position[1] + 2, depth}};
    }
    [[nodiscard]] Dimensions whole(hsize_t depth = 1) const {
        return {topology[0] * (topology[0] + 3) / 2, topology[1] * (topology[1] + 3) / 2, depth};
    }

    std::filesystem::path directory = scratch();
    std::filesystem::path base = directory / "run_7";
    Dimensions topology = size() == 4 ? Dimensions(2, 2, 1) : line(ranks());
    Dimensions position{me() % topology[0], me() / topology[0], 0};
    bool is_last = rank() == size() - 1;
    ParallelDomainCollector dc{MPI_COMM_WORLD, MPI_INFO_NULL, topology, 1};
    ColTypeInt type;
    Ints numbers = count_from(0, 100);
    Dimensions size_read;
};

}  // namespace test::classic
