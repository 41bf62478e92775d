#include "read/preload.hpp"

#include "base/limits.hpp"
#include "base/wire.hpp"
#include "format/decode/cursor.hpp"
#include "format/encode/encode.hpp"
#include "read/disk_file.hpp"

#include <algorithm>

namespace cistern::reader {
namespace {

/// The decoder asks for whole pages. The first has the superblock, and in a file of libhdf5's
/// making the first headers too.
constexpr std::uint64_t preload_page_bytes = format::decode::PagedSource::page_bytes;
/// Every rank keeps it for as long as its `Reader`.
constexpr std::uint64_t most_stretch_bytes = 24 * MiB;

/// The table of the seal follows the stretch. This much holds all of it in a file of 2 GB.
constexpr std::uint64_t table_bytes = 1 * MiB;

/// The pages that have `size` bytes from `position`, which starts one, as far as the file goes.
std::string pages_at(const DiskFile& file, std::uint64_t position, std::uint64_t size) {
    size = format::decode::units_for(size, preload_page_bytes) * preload_page_bytes;
    std::string bytes(std::min(size, file.size() - std::min(position, file.size())), '\0');
    file.read(position, std::as_writable_bytes(std::span(bytes)));
    return bytes;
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
    try {
        const DiskFile file(path, std::make_shared<OpenFiles>());
        const std::string start = pages_at(file, 0, 1);
        const std::string_view signature = std::string_view(start).substr(
            std::min(start.size(), format::superblock_bytes - format::hint_bytes));
        std::uint64_t position = 0;
        std::string stretch;
        if (start.size() >= format::superblock_bytes &&
            (signature.starts_with(format::hint_signature) ||
             signature.starts_with(format::sealed_mark))) {
            const auto hint =
                std::as_bytes(std::span(start)).first(format::superblock_bytes).last(16);
            const std::uint64_t address = format::decode::number_in(hint.first(8));
            const std::uint64_t size = format::decode::number_in(hint.last(8));
            position = std::min(address - address % preload_page_bytes, file.size());
            const std::uint64_t metadata =
                std::min(size, most_stretch_bytes) + address % preload_page_bytes;
            // If more follows than a table, as in the one file, most of that is of no use.
            const std::uint64_t rest = file.size() - position;
            stretch = pages_at(file, position, rest <= metadata + table_bytes ? rest : metadata);
        }
        Packer out;
        out.number(file.identity().size);
        out.number(static_cast<std::uint64_t>(file.identity().modified_ns));
        return out.number(position).text(start).text(stretch).take();
    } catch (const ChangedError&) {
        return Packer().number(0).number(0).number(0).text("").text("").take();
    }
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

}  // namespace cistern::reader
