/// \file
/// From what the user, the environment and the defaults say to the settings that count.
#pragma once

#include "base/wire.hpp"

#include <cistern/options.hpp>

namespace cistern::config {

/// What `CISTERN_OPTIONS` says. \throws what `Options::parse` throws.
[[nodiscard]] Options read_environment();

/// `given`, with what it leaves unset taken from `CISTERN_OPTIONS`, which can neither set
/// `keep_last` nor change values. With `keep_last`, the result is `durable`.
/// \throws UsageError for a bad value in either, or what `Options::parse` throws.
[[nodiscard]] Options with_environment(const Options& given);

/// For sending to other ranks; leaves `info` out.
[[nodiscard]] std::string serialise(const Options& options);
[[nodiscard]] Options deserialise(std::string_view text);

/// The same for one dataset's. \pre They are valid.
void pack_dataset_options(Packer& out, const DatasetOptions& options);
[[nodiscard]] DatasetOptions unpack_dataset_options(Unpacker& in);

/// Whether a rule's pattern matches a dataset's name.
[[nodiscard]] bool matches(const std::string& pattern, const std::string& name);

/// The settings of one dataset, with nothing left open.
struct DatasetSettings {
    Chunks chunks;
    Compression compression;
    bool checksum = false;
    bool resizable = false;

    friend bool operator==(const DatasetSettings&, const DatasetSettings&) = default;
};

/// The call's own options beat the rules, which beat the collector's, which beat the defaults.
/// `options` come from `with_environment`, which has checked them. A chunk shape of theirs with the
/// wrong length for `axes` is ignored, and `warning` says so. A scalar has no chunks.
/// \throws UsageError if `given` has a bad value or contradicts itself.
[[nodiscard]] DatasetSettings settings_for(const Options& options, std::string_view name,
                                           std::size_t axes, const DatasetOptions& given,
                                           std::string& warning);

/// The names of the first rule that matches and has one for each axis. `warning` tells of a rule
/// with another number, unless the dataset is a scalar, or the coordinates of one of those axes.
[[nodiscard]] std::vector<std::string> dimensions_by_rule(const Options& options,
                                                          const std::string& name, std::size_t axes,
                                                          std::string& warning);

}  // namespace cistern::config
