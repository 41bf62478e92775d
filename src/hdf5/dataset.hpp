/// \file
/// Inspecting and writing an open dataset. `name` is for messages.
#pragma once

#include "hdf5/handle.hpp"

#include <cistern/shape.hpp>
#include <cistern/type.hpp>

#include <span>
#include <vector>

namespace cistern::h5 {

[[nodiscard]] Datatype stored_type(hid_t dataset, std::string_view name = {});
[[nodiscard]] Space stored_space(hid_t dataset, std::string_view name = {});

/// Whether any of its data has a place in the file.
[[nodiscard]] bool has_storage(hid_t dataset);

/// Where and when a dataset's elements get their place.
struct Allocation {
    bool is_contiguous_or_chunked = false;  ///< Neither compact nor virtual.
    bool is_external = false;               ///< In raw files beside this one.
    bool is_early = false;                  ///< All of it was allocated on creation.
    bool has_unfiltered_edges = false;      ///< Chunks that overhang it skip the filters.
};
[[nodiscard]] Allocation allocation_of(hid_t dataset, std::string_view name = {});

/// One element of `type` with the value that the dataset's creator has chosen, or else zeros.
[[nodiscard]] std::vector<std::byte> fill_value(hid_t dataset, hid_t type, std::string_view name);

/// Sets the fill value in a creation property list, unless `fill` is empty.
void set_fill(hid_t creation, hid_t type, std::span<const std::byte> fill);

/// The absolute path by which it was opened.
[[nodiscard]] std::string path_of(hid_t dataset);

[[nodiscard]] bool are_equal_types(hid_t left, hid_t right);

/// Whether elements of the two types have the same bytes. ASCII is as good as UTF-8.
[[nodiscard]] bool have_same_bytes(hid_t stored, hid_t type);

/// The transfer properties of an MPI-IO file. If `collective`, all ranks make every write.
[[nodiscard]] Properties transfer_properties(bool collective);

/// Writes elements of `type` that are packed in C order.
void write_box(hid_t dataset, hid_t type, const Box& box, const void* bytes, std::string_view name,
               hid_t transfer = H5P_DEFAULT);

/// Takes part in a collective transfer, with nothing to give.
void write_nothing(hid_t dataset, hid_t type, std::string_view name, hid_t transfer);

/// Stores the bytes of the chunk at `offset` as they are.
void write_chunk(hid_t dataset, const Shape& offset, const std::vector<std::byte>& bytes,
                 std::string_view name);

}  // namespace cistern::h5
