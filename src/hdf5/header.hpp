/// \file
/// The layout of libSplash's format 4.0: `/header`, and an iteration's group under `/data`.
#pragma once

#include "hdf5/handle.hpp"

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace cistern::format {
struct Attribute;
}

namespace cistern::h5 {

/// As in `/data/100`.
[[nodiscard]] std::string iteration_path(std::uint64_t id);

/// The iterations in a file, ascending. Children of `/data` that are not numbers are skipped.
[[nodiscard]] std::vector<std::uint64_t> iterations_in(hid_t file);

/// The path of an iteration's group, whose name others may have padded with zeros.
[[nodiscard]] std::optional<std::string> find_iteration(hid_t file, std::uint64_t id);

/// Creates `/header`, `/data` and these attributes of the header, where they are missing.
void add_header(hid_t file, const std::vector<format::Attribute>& attributes);

/// Sets the header's `max_id`, which it creates if need be.
void set_max_id(hid_t file, std::int32_t id);

/// Adds Cistern's own header, and raises `max_id` to `id`.
void write_header(hid_t file, std::uint64_t id, int ranks, bool compressed);

/// Lowers `max_id` to the highest iteration that is left.
void reset_max_id(hid_t file);

/// Moves an iteration's group from `/data` to `/damaged`, and returns its new path.
[[nodiscard]] std::string set_iteration_aside(hid_t file, std::uint64_t id);

}  // namespace cistern::h5
