/// \file
/// Running `cistern-parquet`.
#pragma once

#include "parquet/channel.hpp"

#include <functional>

namespace cistern::program {

/// \throws UsageError, which says how to get it, in a build without Parquet.
void require_parquet();

/// \name Transfers
/// Each runs `work` with a channel to the other program, and waits until that has ended.
/// \throws IoError with the other program's message, or what `work` throws.
/// \{
/// The file appears only if all goes well.
void write_parquet(const std::string& file, const std::function<void(Channel&)>& work);
void read_parquet(const std::string& file, const std::vector<std::string>& columns,
                  const std::function<void(Channel&)>& work);
/// \}

}  // namespace cistern::program
