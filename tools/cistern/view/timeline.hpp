/// \file
/// The grids of a run, step by step, and the names of the files that describe them.
#pragma once

#include "contents.hpp"
#include "conventions/scene/scene.hpp"
#include "input.hpp"

#include <map>

namespace cistern::program {

using description::Column;
using description::Grid;
using description::Quantity;
using description::Term;

/// The formats for viewers. They differ in what they can describe.
enum class ViewFormat : std::uint8_t { xdmf, vtkhdf };

struct Piece {
    const Snapshot* snapshot;
    Grid grid;
};

/// By iteration. The files of a libSplash set each give a piece of one grid.
using Steps = std::map<std::uint64_t, std::vector<Piece>>;

struct Timeline {
    std::map<std::string, Steps> grids;
    /// Of the steps that have any grid. Empty unless each has a time, later than the one before and
    /// in the same units.
    std::map<std::uint64_t, double> times;
    std::set<std::uint64_t> steps;    ///< Those that have any grid.
    Status status = Status::success;  ///< Negative if a snapshot was skipped.
};

struct ViewInput {
    std::vector<Snapshot> snapshots;  ///< By iteration.
    /// `out/sim` for the series `out/sim_%06T.h5`; `out/sim_100` for its file.
    std::filesystem::path base;
};

/// \throws NotFoundError, UsageError
[[nodiscard]] ViewInput find_view_input(const std::vector<std::string>& paths);

/// It points into `snapshots`. If there is no grid at all, it prints the remarks, and throws a
/// `UsageError` that names `path`.
[[nodiscard]] Timeline read_timeline(const std::vector<Snapshot>& snapshots, ViewFormat format,
                                     const std::string& path, Remarks& remarks);

/// Turns the names of grids and quantities into distinct names without a slash.
class FlatNames {
public:
    /// `E_x` for `E/x`, and `E_x_2` if that is taken.
    [[nodiscard]] std::string take(const std::string& name);

private:
    std::set<std::string> taken_;
};

}  // namespace cistern::program
