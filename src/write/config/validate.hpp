/// \file
/// What settings may be, wherever they come from. Each check throws a `UsageError`.
#pragma once

#include <cistern/options.hpp>

namespace cistern::config {

[[nodiscard]] bool is_contiguous(const std::optional<Chunks>& chunks);
[[nodiscard]] bool is_compressed(const std::optional<Compression>& compression);

void validate(const DatasetOptions& options);
void validate(const Options& options);

}  // namespace cistern::config
