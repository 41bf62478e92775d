#include "hdf5/header_message.hpp"

#include "hdf5/fields.hpp"

namespace cistern::h5 {
namespace {

constexpr unsigned continuation_type = 0x10;
constexpr std::size_t signature_bytes = 4;
constexpr std::size_t checksum_bytes = 4;
/// Holds all that comes before the messages, and most headers whole.
constexpr std::size_t first_read_bytes = 512;

/// A run of messages.
struct Block {
    std::uint64_t address;
    std::uint64_t size;
};

/// What the start of a header says about its messages.
struct Prefix {
    bool is_version_2;
    std::size_t type_bytes;
    std::size_t flag_bytes;  ///< All that lies between a message's size and its body.
    std::uint64_t block_bytes;
};

Prefix take_prefix(Fields& fields) {
    if (!fields.skip("OHDR")) {
        fields.take(8);  // The version, and the counts of messages and of links.
        const std::uint64_t size = fields.number(4);
        fields.take(4);
        return {false, 2, 4, size};
    }
    constexpr unsigned has_creation_order = 0x04;
    constexpr unsigned has_attribute_limits = 0x10;
    constexpr unsigned has_times = 0x20;
    fields.take(1);
    const std::uint64_t flags = fields.number(1);
    fields.take((flags & has_times) != 0 ? 16 : 0);
    fields.take((flags & has_attribute_limits) != 0 ? 4 : 0);
    return {true, 1, (flags & has_creation_order) != 0 ? 3U : 1U,
            fields.number(std::size_t{1} << (flags & 3U))};
}

}  // namespace

std::vector<std::byte> header_message(const Image& image, std::uint64_t base, std::uint64_t address,
                                      unsigned type) {
    std::vector<std::byte> bytes = bytes_at(image, base + address, first_read_bytes);
    Fields fields(bytes);
    const Prefix prefix = take_prefix(fields);
    const std::size_t frame_bytes = prefix.type_bytes + 2 + prefix.flag_bytes;

    std::vector<Block> blocks{{address + bytes.size() - fields.rest().size(), prefix.block_bytes}};
    for (std::size_t next = 0; next < blocks.size(); ++next) {
        if (next == 0 && prefix.block_bytes <= fields.rest().size()) {
            fields = Fields(fields.take(prefix.block_bytes));
        } else {
            bytes = bytes_at(image, base + blocks[next].address, blocks[next].size);
            fields = Fields(bytes);
        }
        while (fields.rest().size() >= frame_bytes) {
            const std::uint64_t found = fields.number(prefix.type_bytes);
            const std::uint64_t size = fields.number(2);
            fields.take(prefix.flag_bytes);
            Fields body(fields.take(size));
            if (found == type) {
                return {body.rest().begin(), body.rest().end()};
            }
            if (found == continuation_type) {
                const Block block{body.number(8), body.number(8)};
                blocks.push_back(prefix.is_version_2
                                     ? Block{block.address + signature_bytes,
                                             block.size - signature_bytes - checksum_bytes}
                                     : block);
            }
        }
    }
    return {};
}

}  // namespace cistern::h5
