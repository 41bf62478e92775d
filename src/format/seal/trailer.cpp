#include "format/seal/trailer.hpp"

#include "base/codec/bytes.hpp"
#include "format/encode/encode.hpp"
#include "format/journal/words.hpp"

#include <cistern/error.hpp>

#include <algorithm>

namespace cistern::seal {
namespace {

using format::decode::Source;
using journal::word_at;

constexpr std::uint64_t trailer_signature = 0x314c45534e545343;  // "CSTNSEL1"

/// As many as there are.
format::decode::Piece load_up_to(const Source& file, std::uint64_t address, std::uint64_t size) {
    return address < file.size() ? file.load(address, std::min(size, file.size() - address))
                                 : format::decode::Piece();
}

}  // namespace

bool is_trailer(ByteSpan bytes, std::uint64_t end) noexcept {
    return bytes.size() == trailer_bytes && word_at(bytes, 0) == trailer_signature &&
           journal::has_valid_checksum(bytes, end);
}

std::vector<std::byte> encode_trailer(const Extent& root, std::uint64_t base, ByteSpan superblock,
                                      std::uint64_t end) {
    std::vector<std::byte> bytes;
    journal::append_words(bytes, {trailer_signature, digest_of(superblock), root.address - base,
                                  root.size, root.digest});
    journal::append_checksum(bytes, 0, end);
    return bytes;
}

Seal find_seal(const std::shared_ptr<const Source>& file) {
    Seal seal{.superblock = format::decode::read_superblock(*file)};
    const format::decode::Superblock& superblock = seal.superblock;
    const format::decode::Piece tail = load_up_to(*file, seal.end(), trailer_bytes);
    const bool has_trailer = is_trailer(tail.bytes, superblock.end);
    const bool has_mark = format::decode::text_in(
                              load_up_to(*file, seal.start(), format::sealed_mark.size()).bytes) ==
                          format::sealed_mark;
    if (superblock.has_write_flag) {
        seal.state = has_trailer || has_mark ? State::open_elsewhere : State::unsealed;
    } else if (has_trailer) {
        if (digest_of(file->load(superblock.position, superblock.size).bytes) !=
            word_at(tail.bytes, 1)) {
            refuse({superblock.position, superblock.size});
        }
        const Extent root{{superblock.position + word_at(tail.bytes, 2), word_at(tail.bytes, 3)},
                          word_at(tail.bytes, 4)};
        seal.table = std::make_shared<const Table>(file, superblock.position, root);
        seal.state = State::sealed;
    } else if (file->size() == seal.end() + trailer_bytes ||
               format::decode::text_in(tail.bytes).starts_with("CSTNSEL") ||
               (has_mark &&
                !codec::are_zeros(tail.bytes))) {  // Zeros are padding, as `h5jam` adds.
        throw FormatError(tail.bytes.size() < trailer_bytes
                              ? "the file is truncated within its seal"
                              : "the file is damaged at its end, where its seal was; `cistern seal "
                                "--force` takes it as it is");
    } else if (has_mark) {
        seal.state = State::cut_off;
    }
    return seal;
}

}  // namespace cistern::seal
