/// \file
/// The datasets of a history's file, as libhdf5 makes and changes them.
#pragma once

#include "hdf5/handle.hpp"
#include "write/history/rows.hpp"

namespace cistern::history {

/// Makes an empty file a history without rows or columns.
void start_table(hid_t file);

/// Keeps the first `kept` rows, and puts `rows` behind them. Columns are added as needed, and all
/// end up equally long. What else the file has is left alone.
void extend_table(hid_t file, std::uint64_t kept, const Rows& rows);

}  // namespace cistern::history
