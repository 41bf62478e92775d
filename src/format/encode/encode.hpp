/// \file
/// Turns a model into the metadata of an HDF5 file, without libhdf5, MPI or I/O.
///
/// A file is the superblock at offset 0, the datasets' elements wherever the model says, and one
/// stretch of metadata. `docs/file-layout.md` says which of HDF5's structures that holds.
#pragma once

#include "format/model.hpp"

#include <array>
#include <functional>
#include <span>

namespace cistern::format {

/// HDF5's superblock has 48 bytes. After it we put a hint, which HDF5 ignores: this signature, and
/// the address and length of all metadata but the large chunk indices, for a reader to load at
/// once.
inline constexpr std::string_view hint_signature = "CSTNHEAD";
/// Takes the signature's place once the file has had a seal.
inline constexpr std::string_view sealed_mark = "CSTNSEAL";
inline constexpr std::size_t hint_bytes = 24;
inline constexpr std::size_t superblock_bytes = 48 + hint_bytes;
using Superblock = std::array<std::byte, superblock_bytes>;

/// Receives the metadata in ascending order, without gaps, in pieces of about 1 MiB. The bytes are
/// valid during the call. No piece has both something of an iteration and something else.
using Sink = std::function<void(std::uint64_t address, std::span<const std::byte> bytes)>;

struct Encoded {
    Superblock superblock;  ///< To be written at offset 0.
    std::uint64_t end;      ///< The size that the file must have.
};

/// Encodes the metadata for the stretch that starts at `address`. The file ends with that stretch,
/// or at `data_end` if that is later. Equal sequences of calls on a model give equal bytes.
/// \throws UsageError for what the `check` functions refuse, or a layout that does not suit its
/// dataset; and whatever `sink` throws.
[[nodiscard]] Encoded encode(const Model& model, std::uint64_t address, const Sink& sink,
                             std::uint64_t data_end = 0);

/// The length of that stretch, which does not depend on any address. No chunk list is read.
[[nodiscard]] std::uint64_t encoded_size(const Model& model);

/// \name Early checks
/// They take time in proportion to a type's description, and allocate nothing for a number type.
/// \throws UsageError for what HDF5 cannot hold: a type whose description passes 64 KiB; a fill
/// value or compact data that does; a chunk of 4 GiB.
/// \{
void check(const Type& type);
void check(const Dataset& dataset);
/// \}

}  // namespace cistern::format
