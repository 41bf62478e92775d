#include "base/sys/striping.hpp"

#include "base/limits.hpp"
#include "base/message.hpp"
#include "base/sys/mount.hpp"

#include <sys/stat.h>
#include <sys/xattr.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <numeric>

namespace cistern::sys {
namespace {

namespace fs = std::filesystem;

/// Empty if there is no such extended attribute.
std::string attribute_of(const fs::path& path, const char* name) {
    std::string value(64 * KiB, '\0');  // Linux allows no more.
    const ssize_t size = getxattr(path.c_str(), name, value.data(), value.size());
    value.resize(static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
    return value;
}

/// 0 unless the file is on CephFS.
std::int64_t ceph_layout(const File& file, std::string_view field) {
    const std::string text = attribute_of(file.path(), concat("ceph.file.layout.", field).c_str());
    std::int64_t number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
}

/// The attribute `lustre.lov`. It holds a plain layout (`lov_user_md_v1` or `_v3`), or a list of
/// those for successive ranges of the file (`lov_comp_md_v1`).
class LustreLayout {
public:
    explicit LustreLayout(const fs::path& path) : bytes_(attribute_of(path, "lustre.lov")) {}

    [[nodiscard]] bool exists() const noexcept { return !bytes_.empty(); }
    [[nodiscard]] bool is_composite() const { return field<std::uint32_t>(0) == composite_magic; }

    /// The least size that all its stripes divide; 0 if it names none.
    [[nodiscard]] std::uint64_t stripe_bytes() const {
        if (!is_composite()) {
            return stripe_bytes_at(0);
        }
        std::uint64_t common = 0;
        for (std::size_t entry = 0; entry < field<std::uint16_t>(entry_count_at); ++entry) {
            const std::uint64_t own = stripe_bytes_at(
                field<std::uint32_t>(header_bytes + entry * entry_bytes + entry_offset_at));
            common = common == 0 || own == 0 ? common + own : std::lcm(common, own);
        }
        return common;
    }

    /// Of a plain layout.
    [[nodiscard]] std::uint16_t stripe_count() const { return field<std::uint16_t>(count_at); }

private:
    static constexpr std::uint32_t plain_magic = 0x0bd10bd0;
    static constexpr std::uint32_t plain_with_pool_magic = 0x0bd30bd0;
    static constexpr std::size_t size_at = 24;
    static constexpr std::size_t count_at = 28;

    static constexpr std::uint32_t composite_magic = 0x0bd60bd0;
    static constexpr std::size_t entry_count_at = 14;
    static constexpr std::size_t header_bytes = 32;
    static constexpr std::size_t entry_bytes = 48;
    static constexpr std::size_t entry_offset_at = 24;

    /// 0 past the end.
    template <class Number>
    [[nodiscard]] Number field(std::size_t offset) const {
        Number number = 0;
        if (offset + sizeof number <= bytes_.size()) {
            std::memcpy(&number, bytes_.data() + offset, sizeof number);
        }
        return number;
    }

    [[nodiscard]] std::uint64_t stripe_bytes_at(std::size_t start) const {
        const auto kind = field<std::uint32_t>(start);
        const bool is_plain = kind == plain_magic || kind == plain_with_pool_magic;
        return is_plain ? field<std::uint32_t>(start + size_at) : 0;
    }

    std::string bytes_;
};

/// For a directory without a layout, newer versions of Lustre report that of their root.
bool is_default_of_file_system(const LustreLayout& layout, const fs::path& directory) {
    const fs::path start = fs::canonical(directory);
    fs::path root = start;
    while (root.has_relative_path() && magic_of(root.parent_path()) == magic::lustre) {
        root = root.parent_path();
    }
    const LustreLayout inherited(root);
    return !layout.is_composite() && layout.stripe_count() == inherited.stripe_count() &&
           layout.stripe_bytes() == inherited.stripe_bytes();
}

/// 0 if the file system does not tell.
std::uint64_t reported_stripe_bytes(const File& file) {
    const std::uint32_t type = magic_of(file);
    if (type == magic::lustre) {
        return LustreLayout(file.path()).stripe_bytes();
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

std::int64_t default_stripe_count(const fs::path& directory, std::size_t nodes) {
    // Lustre refuses more than this. It lowers a smaller count to the servers that it has.
    constexpr std::size_t most_stripes = 2000;
    if (nodes == 1 || magic_of(directory) != magic::lustre) {
        return 0;
    }
    const LustreLayout layout(directory);
    if (layout.exists() && !is_default_of_file_system(layout, directory)) {
        return 0;
    }
    return static_cast<std::int64_t>(std::min(nodes, most_stripes));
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
