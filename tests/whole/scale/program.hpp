/// \file
/// Seeded programs that make only valid calls, each with the series that it must leave behind.
/// Every rank generates the whole program, and makes its own calls.
#pragma once

#include "whole/scale/model.hpp"

namespace test {

struct Call {
    static constexpr int every_rank = -1;

    int rank = every_rank;
    std::string text;  ///< For the report of a failure.
    /// The flag says whether datasets may be compressed.
    std::function<void(cistern::Writer&, bool)> make;
};

/// The life of one collector, which writes one iteration.
struct Job {
    enum class End : std::uint8_t { commit, commit_async, abandon };

    std::uint64_t id = 0;
    cistern::Access access = cistern::Access::create;
    cistern::Engine engine = cistern::Engine::direct;  ///< If engines alternate.
    bool may_filter = false;  ///< If not, it neither makes nor changes a dataset with filters.
    bool checksum = false;
    bool collective = false;
    End end = End::commit;
    std::vector<Call> calls;
    ModelSeries outcome;
};

struct Program {
    /// The jobs and their calls, a line for each.
    [[nodiscard]] std::string text() const;

    bool is_one_file = false;
    std::vector<Job> jobs;
};

/// With `uses_plugins`, datasets are compressed with zstd and LZ4, and otherwise with gzip.
Program random_program(unsigned seed, bool uses_plugins);

}  // namespace test
