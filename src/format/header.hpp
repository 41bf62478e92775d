/// \file
/// The attributes of `/header`, in libSplash's format 4.0.
#pragma once

#include "format/model.hpp"

#include <array>
#include <optional>

namespace cistern::format {

/// The major version of libSplash's format.
inline constexpr std::uint64_t splash_major = 4;

/// Only an iteration that has subfiles has this attribute. It holds their names.
inline constexpr const char* subfiles_attribute = "cisternSubfiles";

/// Of an iteration's group, if it has a `series::RunMark`.
inline constexpr const char* run_attribute = "cisternRun";

/// The iterations among the names of the children of `/data`, ascending. Some openPMD writers pad
/// them with zeros.
[[nodiscard]] std::vector<std::uint64_t> iterations_among(std::span<const std::string_view> names);

/// The path of an iteration's group. `has_child` tells whether `/data` has a link of some name.
[[nodiscard]] std::optional<std::string> find_iteration(
    std::uint64_t id, const std::function<bool(const std::string&)>& has_child);

/// An iteration as `max_id` holds it.
[[nodiscard]] std::int32_t saturated_id(std::uint64_t id);

/// Numbers of ranks, or a position among them, as x, y and z.
using Topology = std::array<std::uint64_t, 3>;
[[nodiscard]] Attribute topology_attribute(std::string name, const Topology& topology);

/// The attributes that libSplash gives every file.
[[nodiscard]] std::vector<Attribute> splash_attributes(std::int32_t max_id, const Topology& ranks,
                                                       bool compressed);

/// Those and Cistern's own, for a file whose highest iteration is `id`.
[[nodiscard]] std::vector<Attribute> header_attributes(std::uint64_t id, int ranks,
                                                       bool compressed);

/// Adds `/header` with those attributes, and `/data`. A second call replaces the attributes.
void add_header(Model& model, std::uint64_t id, int ranks, bool compressed);

}  // namespace cistern::format
