/// \file
/// What settings may be, wherever they come from. Each check throws a `UsageError`.
#pragma once

#include <cistern/options.hpp>

namespace cistern::config {

/// What `Compression::parse` takes, for messages.
inline constexpr std::string_view allowed_compression =
    R"("none", "lz4", "gzip", "gzip:1" to "gzip:9", "zstd", or "zstd:1" to "zstd:22")";

/// `Compression::parse`, with nothing in place of its error.
[[nodiscard]] std::optional<Compression> to_compression(std::string_view text);

[[nodiscard]] bool is_contiguous(const std::optional<Chunks>& chunks);
[[nodiscard]] bool is_compressed(const std::optional<Compression>& compression);

void validate(const DatasetOptions& options);
void validate(const Options& options);

}  // namespace cistern::config
