/// \file
/// Cistern's HDF5 file driver. HDF5 reads through it without locks and without sharing a cache
/// with any other handle. It gets only bytes that pass the file's seal. What HDF5 writes stays in
/// memory, in an `Image`. And it tells where a chunk lies without moving its bytes, which takes
/// HDF5 off the data path.
#pragma once

#include "base/codec/chunk_record.hpp"
#include "hdf5/address_space.hpp"
#include "hdf5/handle.hpp"
#include "hdf5/image.hpp"

#include <cistern/shape.hpp>

#include <functional>
#include <memory>
#include <optional>

namespace cistern::h5 {

/// A file-access property list with this driver. Creating a file with it touches no disk.
[[nodiscard]] Properties driver_access(seal::Trust trust = seal::Trust::nothing);

/// The image behind a file, or any object in it, that was opened with `driver_access`.
[[nodiscard]] std::shared_ptr<Image> image_of(hid_t object);

/// The same for its space. It is valid until the file is closed.
[[nodiscard]] AddressSpace& address_space_of(hid_t object);

/// Is offered what HDF5 writes, and returns whether it has taken it. The rest goes to the image.
using Diversion =
    std::function<bool(H5FD_mem_t kind, std::uint64_t address, std::span<const std::byte> bytes)>;

/// Lasts for as long as `diversion` does.
void divert_writes(hid_t file, std::weak_ptr<Diversion> diversion);

using codec::ChunkLocation;

// The datasets below must be in a file that was opened with `driver_access`.

/// Finds the chunk that starts at `offset`, in logarithmic time; nothing if it has no storage.
[[nodiscard]] std::optional<ChunkLocation> locate_chunk(hid_t dataset, const Shape& offset);

/// Enters a chunk in the index and returns the address at which its bytes must be written.
/// If HDF5 itself is to decode that chunk, reopen the dataset first: it caches the old mask.
[[nodiscard]] std::uint64_t reserve_chunk(hid_t dataset, const Shape& offset, std::uint64_t size,
                                          std::uint32_t skipped);

}  // namespace cistern::h5
