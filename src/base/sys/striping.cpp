#include "base/sys/striping.hpp"

#include "base/limits.hpp"
#include "base/message.hpp"
#include "base/sys/lustre_layout.hpp"
#include "base/sys/mount.hpp"

#include <sys/stat.h>
#include <sys/xattr.h>

#include <algorithm>
#include <bit>
#include <charconv>

namespace cistern::sys {
namespace {

namespace fs = std::filesystem;

/// Lustre refuses a higher count. It lowers this one to the targets that it has.
constexpr std::int64_t most_lustre_objects = 2000;

/// 0 unless the file is on CephFS.
std::int64_t ceph_layout(const File& file, std::string_view field) {
    const std::string text = attribute_of(file.path(), concat("ceph.file.layout.", field).c_str());
    std::int64_t number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
}

/// Whether a layout is only the file system's default, and one that does not adapt to a file's
/// size. For a directory without a layout, newer versions of Lustre report that of their root.
bool is_plain_default(const LustreLayout& layout, const fs::path& directory) {
    if (layout.is_composite || layout.components.empty()) {
        return !layout.is_composite;
    }
    fs::path root = fs::canonical(directory);
    while (root.has_relative_path() && magic_of(root.parent_path()) == magic::lustre) {
        root = root.parent_path();
    }
    return layout.components.front().kind == LustreLayout::Component::Kind::striped &&
           layout == LustreLayout::of(root);
}

/// 0 if the file system does not tell.
std::uint64_t reported_stripe_bytes(const File& file) {
    const std::uint32_t type = magic_of(file);
    if (type == magic::lustre) {
        return LustreLayout::of(file.path()).stripe_bytes();
    }
    if (type != magic::cephfs && type != magic::fuse) {
        return 0;
    }
    if (const std::int64_t unit = ceph_layout(file, "stripe_unit"); unit > 0) {
        return static_cast<std::uint64_t>(unit);
    }
    // MooseFS is mounted from `mfs#SERVER`, where the kernel may write `#` as `\043`.
    const std::string source = mount_of(file).source;
    return source.starts_with("mfs#") || source.starts_with("mfs\\043") ? 64 * MiB : 0;
}

}  // namespace

std::uint64_t stripe_bytes_of(const File& file) {
    if (const std::uint64_t reported = reported_stripe_bytes(file); reported != 0) {
        return reported;
    }
    struct stat status {};
    const bool is_known = fstat(file.descriptor(), &status) == 0;
    return std::max(is_known ? static_cast<std::uint64_t>(status.st_blksize) : 0, 4 * MiB);
}

std::uint64_t object_count_of(const File& file) {
    const std::int64_t count =
        magic_of(file) == magic::lustre ? LustreLayout::of(file.path()).plain_count() : 0;
    return static_cast<std::uint64_t>(std::max<std::int64_t>(count, 0));
}

std::uint64_t lustre_stripe_bytes(std::size_t nodes) {
    return std::clamp<std::uint64_t>(std::bit_ceil(nodes) * 128 * KiB, 4 * MiB, 32 * MiB);
}

Striping choose_striping(Striping given, const fs::path& directory, std::size_t nodes,
                         std::optional<std::uint64_t> stripe_bytes) {
    if ((nodes == 1 && given.count >= 0) || magic_of(directory) != magic::lustre) {
        return given;
    }
    if (nodes > 1) {
        if (const auto layout = LustreLayout::of(directory); is_plain_default(layout, directory)) {
            // Lustre takes multiples of 64 KiB, and Open MPI reads the hint as an `int`.
            const std::uint64_t wanted = stripe_bytes.value_or(0);
            const bool is_possible = wanted != 0 && wanted % (64 * KiB) == 0 && wanted <= INT32_MAX;
            const auto unit = is_possible ? wanted : lustre_stripe_bytes(nodes);
            const std::int64_t usual = layout.plain_count();
            const auto count =
                usual < 0 ? usual : std::max(usual, static_cast<std::int64_t>(nodes));
            given = {given.count != 0 ? given.count : count,
                     given.unit_bytes != 0 ? given.unit_bytes : static_cast<std::int64_t>(unit)};
        }
    }
    // Open MPI and MPICH ignore a count of -1.
    if (given.count < 0 || given.count > most_lustre_objects) {
        given.count = most_lustre_objects;
    }
    return given;
}

void stripe_on_cephfs(const File& file, const Striping& striping) {
    const std::int64_t object_bytes = ceph_layout(file, "object_size");
    if (object_bytes <= 0) {
        return;
    }
    const std::int64_t unit =
        striping.unit_bytes > 0 ? striping.unit_bytes : ceph_layout(file, "stripe_unit");
    const std::int64_t count =
        striping.count > 0 ? striping.count : ceph_layout(file, "stripe_count");
    // An object holds whole stripes.
    const std::string layout =
        concat("stripe_unit=", unit, " stripe_count=", count,
               " object_size=", unit > 0 && object_bytes % unit == 0 ? object_bytes : unit);
    fsetxattr(file.descriptor(), "ceph.file.layout", layout.data(), layout.size(), 0);
}

}  // namespace cistern::sys
