#include "hdf5/preload.hpp"

#include "base/limits.hpp"
#include "base/wire.hpp"
#include "format/encode/encode.hpp"
#include "hdf5/fields.hpp"

namespace cistern::h5 {
namespace {

/// Has the superblock, and in a file of libhdf5's making the first headers too.
constexpr std::uint64_t start_bytes = 16 * KiB;
/// Every rank keeps it for as long as its `Reader`.
constexpr std::uint64_t most_stretch_bytes = 24 * MiB;

std::string_view as_text(std::span<const std::byte> bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

bool copy_from(std::string_view copy, std::uint64_t offset, std::span<std::byte> bytes) noexcept {
    if (offset > copy.size() || bytes.size() > copy.size() - offset) {
        return false;
    }
    std::ranges::copy(std::as_bytes(std::span(copy)).subspan(offset, bytes.size()), bytes.begin());
    return true;
}

}  // namespace

std::string Preload::read_from(const std::filesystem::path& path) {
    sys::File file(path, sys::File::Mode::read);
    const sys::Identity identity = file.identity();
    const Image image(std::move(file));
    const std::vector<std::byte> start = bytes_at(image, 0, start_bytes);

    std::uint64_t address = 0;
    std::vector<std::byte> stretch;
    if (start.size() >= format::superblock_bytes) {
        const std::size_t hint_bytes = format::hint_signature.size() + 8 + 8;
        Fields hint{std::span(start).first(format::superblock_bytes).last(hint_bytes)};
        if (hint.skip(format::hint_signature)) {
            address = hint.number(8);
            stretch = bytes_at(image, address, std::min(hint.number(8), most_stretch_bytes));
        }
    }
    Packer out;
    out.number(identity.size).number(static_cast<std::uint64_t>(identity.modified_ns));
    return out.number(address).text(as_text(start)).text(as_text(stretch)).take();
}

Preload::Preload(std::string packed) : packed_(std::move(packed)) {
    Unpacker in(packed_);
    size_ = in.number();
    modified_ns_ = static_cast<std::int64_t>(in.number());
    stretch_address_ = in.number();
    start_ = in.text();
    stretch_ = in.text();
}

bool Preload::read(std::uint64_t address, std::span<std::byte> bytes) const noexcept {
    return copy_from(start_, address, bytes) ||
           (address >= stretch_address_ && copy_from(stretch_, address - stretch_address_, bytes));
}

}  // namespace cistern::h5
