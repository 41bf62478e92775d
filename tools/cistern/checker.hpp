/// \file
/// Reading all of a file or an iteration, to find damage.
#pragma once

#include "contents.hpp"
#include "input.hpp"
#include "reports.hpp"

namespace cistern::program {

/// Reads every link, attribute and stored value of the snapshots, and goes on after a failure.
/// With `whole_files`, it also reads what a snapshot's file holds beside the iteration.
[[nodiscard]] CheckReport check_all(const std::vector<Snapshot>& snapshots, bool whole_files);

/// Why the snapshot cannot be read from end to end; empty if it can.
[[nodiscard]] std::string verify(const Snapshot& snapshot);

/// The damage that opening the snapshot or, with `reads_all`, reading it shows; empty if there is
/// none. \throws any other error, which says nothing about the file.
[[nodiscard]] std::string damage_of(const Snapshot& snapshot, bool reads_all);

}  // namespace cistern::program
