/// \file
/// What the benchmark writes: the datasets of a workload, and one rank's blocks of them.
#pragma once

#include <cistern/block.hpp>

#include <array>
#include <filesystem>
#include <string>
#include <vector>

namespace bench {

using cistern::Box;
using cistern::Shape;

/// A climate model's way to spread a dataset: a rank has some columns, with all of their levels.
struct ColumnMap {
    Shape global;                    ///< `{columns}`, or `{levels, columns}`.
    std::vector<std::uint64_t> ids;  ///< This rank's columns, in ascending order.

    [[nodiscard]] std::uint64_t columns() const { return global[global.size() - 1]; }
    [[nodiscard]] std::uint64_t levels() const { return global.elements() / columns(); }
    /// The first id and the length of each run of neighbouring columns.
    [[nodiscard]] std::vector<std::pair<std::uint64_t, std::uint64_t>> runs() const;
};

/// Datasets of `float` as one rank sees them. They share one shape and one list of blocks, unless
/// each has one of several `maps`.
struct Workload {
    enum class Layout : std::uint8_t { joined, tiled, placed };

    std::vector<std::string> datasets = {};
    std::vector<std::string> attributes = {};  ///< On each dataset; all hold `attribute_value`.
    Shape global = {};
    /// This rank's blocks, all of one shape; every rank has equally many. In a dataset's array
    /// they follow each other, each with its ghost cells.
    std::vector<Box> blocks = {};
    Layout layout = Layout::placed;
    Shape grid = {};          ///< The process grid, if tiled.
    bool is_even = false;     ///< The blocks of all ranks have one shape.
    std::uint64_t ghost = 0;  ///< Cells around each block, on every side.
    bool compressed = false;  ///< Byte shuffle and gzip level 1.
    bool queued = false;      ///< Handed over all at once, where a library has such a call.
    Shape chunk = {};         ///< What Cistern is told; without axes, it chooses.
    /// Whether the values come from a file, and these, in planes of `sample_side` squared. They are
    /// repeated to fill the datasets.
    bool is_sampled = false;
    std::vector<float> sample = {};

    std::vector<ColumnMap> maps = {};
    std::vector<std::size_t> map_of = {};  ///< For each dataset, if there are maps.

    /// What the lossy methods may lose: a thousandth of the sample's range.
    [[nodiscard]] double tolerance() const;

    /// A block with its ghost cells, and where the block starts in it.
    [[nodiscard]] Shape buffer() const;
    [[nodiscard]] Shape start() const;

    /// Of all ranks, without ghost cells.
    [[nodiscard]] std::uint64_t bytes() const;
};

inline constexpr std::uint64_t sample_side = 128;
inline constexpr double attribute_value = 1.5;

/// A grid of ranks, as near to a cube as their number allows. The fastest axis comes last.
[[nodiscard]] std::array<std::uint64_t, 3> process_grid(std::uint64_t ranks);

[[nodiscard]] std::vector<std::string> workload_names();

/// `scale` multiplies the number of bytes.
[[nodiscard]] Workload make_workload(const std::string& name, double scale, int rank, int ranks);

/// The variables of E3SM's F case, on the decompositions in a file of the E3SM-IO benchmark. With
/// fewer ranks than that was made for, each takes the columns of several. `scale` multiplies the
/// number of variables.
[[nodiscard]] Workload make_e3sm(const std::filesystem::path& file, double scale, int rank,
                                 int ranks);

/// The same datasets as a restart on `ranks` ranks reads them: even parts along axis 0.
[[nodiscard]] Workload redistributed(Workload workload, int rank, int ranks);

}  // namespace bench
