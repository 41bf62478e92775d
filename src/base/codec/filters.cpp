/// \file
/// Which filters there are, and which of them a dataset gets.

#include "base/codec/codec.hpp"
#include "base/codec/pipeline.hpp"

#include <algorithm>
#include <array>
#include <string_view>

namespace cistern::codec {
namespace {

struct KnownFilter {
    int id;
    std::string_view name;
    std::unique_ptr<Codec> (*make_codec)() = nullptr;
};

constexpr auto known_filters = std::to_array<KnownFilter>({
    {id::gzip, "gzip", make_gzip},
    {id::shuffle, "shuffle"},
    {id::fletcher32, "fletcher32"},
    {4, "szip"},
    {5, "n-bit"},
    {6, "scale-offset"},
    {305, "LZO"},
    {307, "bzip2"},
    {id::lzf, "LZF", make_lzf},
    {32001, "Blosc"},
    {id::lz4, "lz4", make_lz4},
    {32008, "bitshuffle"},
    {32013, "ZFP"},
    {id::zstd, "zstd", make_zstd},
    {32017, "SZ"},
    {32024, "SZ3"},
    {32026, "Blosc2"},
});

KnownFilter look_up(int filter_id) {
    const auto* const found = std::ranges::find(known_filters, filter_id, &KnownFilter::id);
    return found != known_filters.end() ? *found : KnownFilter{filter_id, ""};
}

int filter_of(Compression::Codec codec) {
    if (codec == Compression::Codec::gzip) {
        return id::gzip;
    }
    return codec == Compression::Codec::zstd ? id::zstd : id::lz4;
}

}  // namespace

Pipeline make_pipeline(Compression compression, bool checksum, std::size_t element_bytes) {
    Pipeline pipeline;
    if (compression.codec != Compression::Codec::none) {
        pipeline.push_back({id::shuffle, true, {static_cast<unsigned>(element_bytes)}});
        // The level of lz4 is 0, which its filter takes as the default block size.
        pipeline.push_back(
            {filter_of(compression.codec), true, {static_cast<unsigned>(compression.level)}});
    }
    if (checksum) {
        pipeline.push_back({id::fletcher32, false, {}});
    }
    return pipeline;
}

bool is_supported(const Pipeline& pipeline) {
    std::size_t codecs = 0;
    const bool all_known = std::ranges::all_of(pipeline, [&](const Filter& filter) {
        if (filter.id == id::shuffle) {
            return filter.parameters.size() == 1 && filter.parameters[0] > 0;
        }
        // Between two codecs, a chunk would have no size to be held to.
        return filter.id == id::fletcher32 ||
               (look_up(filter.id).make_codec != nullptr && ++codecs == 1);
    });
    return all_known && pipeline.size() <= max_filters;
}

bool compresses(const Pipeline& pipeline) {
    return std::ranges::any_of(pipeline, [](auto& filter) { return filter.id != id::fletcher32; });
}

std::string filter_name(int filter_id) { return std::string(look_up(filter_id).name); }

std::unique_ptr<Codec> make_codec(int filter_id) {
    const auto make = look_up(filter_id).make_codec;
    return make != nullptr ? make() : nullptr;
}

}  // namespace cistern::codec
