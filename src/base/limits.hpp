/// \file
/// The stated limits. Input beyond them is refused before any work is done.
#pragma once

#include <cstddef>
#include <cstdint>

namespace cistern {

inline constexpr std::size_t KiB = 1024;
inline constexpr std::size_t MiB = 1024 * KiB;
inline constexpr std::size_t GiB = 1024 * MiB;

namespace limits {

inline constexpr std::size_t name_bytes = 4096;  ///< Of a path, or of an attribute's name.
inline constexpr std::size_t path_depth = 64;
inline constexpr std::size_t type_depth = 16;
inline constexpr std::size_t element_bytes = 64 * MiB;
inline constexpr std::size_t attribute_bytes = 64 * MiB;
inline constexpr std::size_t options_bytes = 1 * MiB;
inline constexpr std::size_t options_depth = 16;
inline constexpr std::size_t options_dots = 4096;  ///< In TOML, where each may open a table.
inline constexpr std::size_t chunk_bytes = 1 * GiB;
/// Of one system or MPI call. Linux moves under 2 GiB, and MPI-IO has lost the rest in silence.
inline constexpr std::size_t transfer_bytes = 1 * GiB - 4 * KiB;
inline constexpr std::uint64_t dataset_bytes = std::uint64_t{1} << 62U;

}  // namespace limits
}  // namespace cistern
