#include "format/decode/mappings.hpp"

namespace cistern::format::decode {

std::vector<Mapping> read_mappings(const File& file, const Virtual& layout) {
    constexpr unsigned repeats_file = 0x01;
    constexpr unsigned repeats_dataset = 0x02;
    constexpr unsigned is_same_file = 0x04;
    if (layout.mappings.collection == no_address) {
        return {};
    }
    const Piece list = global_heap_object(file, layout.mappings);
    Cursor in = file.cursor({"list of virtual mappings", layout.mappings.collection}, list.bytes);
    in.require(has_right_checksum(list.bytes), "has a wrong checksum");
    const bool has_flags = in.version(0, 1) == 1;

    std::vector<Mapping> mappings;
    const auto earlier = [&]() -> const Mapping& {
        const std::uint64_t index = in.length();
        in.require(index < mappings.size(), "takes a name from a later mapping");
        return mappings[index];
    };
    for (std::uint64_t left = in.length(); left > 0; --left) {
        const unsigned flags = has_flags ? in.u8() : 0;
        std::string_view source_file = ".";
        if ((flags & is_same_file) == 0) {
            source_file = (flags & repeats_file) != 0 ? earlier().file : in.c_string();
        }
        const std::string_view dataset =
            (flags & repeats_dataset) != 0 ? earlier().dataset : in.c_string();
        mappings.push_back(
            {source_file, dataset, read_selection(in), read_selection(in), list.owner});
    }
    return mappings;
}

}  // namespace cistern::format::decode
