/// \file
/// The attribute of an iteration's group that lists what it reuses from earlier iterations.
#pragma once

#include "format/decode/paths.hpp"

#include <cistern/data.hpp>

#include <map>
#include <optional>

namespace cistern::reader {

inline constexpr const char* reuse_attribute = "cisternReused";

/// Where a reused object is stored. It has the same path there.
struct Origin {
    std::uint64_t iteration = 0;
    std::optional<std::uint64_t> digest = {};  ///< Of a dataset; a group has none.
};

/// Every reused dataset, and every group that is a link or lies behind one, by path.
using ReuseList = std::map<std::string, Origin, std::less<>>;

/// A string for each entry: the iteration, the digest or `group`, and the path.
/// \throws UsageError if that exceeds the limit for an attribute.
[[nodiscard]] Value to_attribute(const ReuseList& record);

/// Leaves out what has since been removed, or replaced by a copy, as `repack` does. The file keeps
/// the result for the next who asks. \throws FormatError
[[nodiscard]] std::shared_ptr<const ReuseList> reuse_list_of(format::decode::Place iteration);

/// The first link on the normal `path` that is not a hard one.
[[nodiscard]] std::optional<format::decode::Link> first_link_on(format::decode::Place group,
                                                                std::string_view path);

}  // namespace cistern::reader
