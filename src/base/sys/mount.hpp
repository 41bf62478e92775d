/// \file
/// What the kernel says about the file system under a file.
#pragma once

#include "base/sys/file.hpp"

#include <string>

namespace cistern::sys {

/// The numbers by which `statfs` tells file systems apart.
namespace magic {
inline constexpr std::uint32_t beegfs = 0x19830326;
inline constexpr std::uint32_t btrfs = 0x9123683e;
inline constexpr std::uint32_t cephfs = 0x00c36400;
inline constexpr std::uint32_t ext4 = 0x0000ef53;
inline constexpr std::uint32_t f2fs = 0xf2f52010;
inline constexpr std::uint32_t fuse = 0x65735546;
inline constexpr std::uint32_t gpfs = 0x47504653;
inline constexpr std::uint32_t lustre = 0x0bd00bd0;
inline constexpr std::uint32_t nfs = 0x00006969;
inline constexpr std::uint32_t overlayfs = 0x794c7630;
inline constexpr std::uint32_t panfs = 0xaad7aaea;
inline constexpr std::uint32_t tmpfs = 0x01021994;
inline constexpr std::uint32_t xfs = 0x58465342;
inline constexpr std::uint32_t zfs = 0x2fc12fc1;
}  // namespace magic

/// 0 if it is not to be found.
[[nodiscard]] std::uint32_t magic_of(const File& file);
[[nodiscard]] std::uint32_t magic_of(const std::filesystem::path& path);

/// Its fields are empty if the mount is not to be found.
struct Mount {
    std::string source;   ///< A device, or a server.
    std::string options;  ///< Each between commas.
};

[[nodiscard]] Mount mount_of(const File& file);

/// An extended attribute, in which file systems tell their layouts. Empty if there is none.
[[nodiscard]] std::string attribute_of(const std::filesystem::path& path, const char* name);

}  // namespace cistern::sys
