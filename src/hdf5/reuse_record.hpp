/// \file
/// The attribute of an iteration's group that lists what it reuses from earlier iterations.
#pragma once

#include "hdf5/handle.hpp"

#include <cistern/data.hpp>

#include <map>
#include <optional>

namespace cistern::h5 {

inline constexpr const char* reuse_attribute = "cisternReused";

/// Where a reused object is stored. It has the same path there.
struct Origin {
    std::uint64_t iteration = 0;
    std::optional<std::uint64_t> digest = {};  ///< Of a dataset; a group has none.
};

/// Every reused dataset, and every group that is a link or lies behind one, by path.
using ReuseRecord = std::map<std::string, Origin, std::less<>>;

/// A string for each entry: the iteration, the digest or `group`, and the path.
/// \throws UsageError if that exceeds the limit for an attribute.
[[nodiscard]] Value to_attribute(const ReuseRecord& record);

/// Leaves out what has since been removed, or replaced by a copy, as `repack` does.
/// \throws FormatError
[[nodiscard]] ReuseRecord read_reuse_record(hid_t iteration);

/// The first soft or external link on `path`; empty if there is none.
[[nodiscard]] std::string first_link_on(hid_t group, const std::string& path);

/// The file that a link names; empty unless it is an external link.
[[nodiscard]] std::string linked_file(hid_t group, const std::string& path);

}  // namespace cistern::h5
