/// \file
/// How a dataset is stored: creating one from a description, and describing one that exists.
#pragma once

#include "base/codec/pipeline.hpp"
#include "hdf5/handle.hpp"

#include <cistern/shape.hpp>

namespace cistern::h5 {

/// Describes an open dataset, but for its `fill`. It is `resizable` if its first axis is unlimited.
[[nodiscard]] Storage storage_of(hid_t dataset);

/// Whether the chunk that starts at `offset` has storage.
[[nodiscard]] bool has_chunk(hid_t dataset, const Shape& offset);

/// The size of that chunk in the file; 0 if it has no storage.
[[nodiscard]] std::uint64_t stored_chunk_bytes(hid_t dataset, const Shape& offset);

/// `H5Dread_chunk`, in whichever form this HDF5 has it. Negative for a failure.
[[nodiscard]] herr_t read_stored_chunk(hid_t dataset, const Shape& offset, std::uint32_t& skipped,
                                       void* bytes, std::size_t capacity);

/// After a call on that chunk has failed with `cause`: whether it merely has no storage.
[[nodiscard]] bool is_chunk_absent(hid_t dataset, const Shape& offset, const Cause& cause);

/// Who gives the elements that nobody writes their zeros.
enum class Fill : std::uint8_t {
    never,      ///< There are none: the first round covers a dataset of fixed size.
    by_hdf5,    ///< HDF5 writes them when it allocates.
    by_engine,  ///< The engine hands out only zeroed space.
};

/// Sets the chunk shape in a creation property list, and adds the filters.
void set_chunking(hid_t creation, const Storage& storage);

/// The creation property list of every dataset that Cistern makes.
[[nodiscard]] Properties creation_properties(const Storage& storage, Fill fill);

}  // namespace cistern::h5
