/// \file
/// Any bytes are a file that decodes, or a `FormatError`.

#include "format/decode/hostile.hpp"
#include "format/decode/selection.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const test::decode::ByteSpan bytes = std::as_bytes(std::span(data, size));
    test::decode_hostile(bytes);
    try {
        // In a file, selections lie under a checksum that is not mended.
        test::decode::Cursor in({"selection", 0}, bytes, {});
        (void)read_selection(in);
    } catch (const cistern::FormatError&) {
        return 0;
    }
    return 0;
}
