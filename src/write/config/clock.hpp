/// \file
/// The settings of a `CheckpointClock`: in the table `clock` of a document, and in the environment.
#pragma once

#include "write/config/table.hpp"

#include <cistern/options.hpp>

namespace cistern::config {

[[nodiscard]] ClockOptions read_clock_options(Table table, Warnings& warnings);

/// `given`, with what it leaves unset taken from `CISTERN_OPTIONS`, and a `wall_time` that is still
/// unset from `SLURM_JOB_END_TIME`.
/// \throws UsageError for a bad value, or what `Options::parse` throws.
[[nodiscard]] ClockOptions with_environment(const ClockOptions& given);

}  // namespace cistern::config
