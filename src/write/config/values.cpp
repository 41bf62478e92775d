#include "write/config/values.hpp"

#include "base/message.hpp"
#include "write/config/text.hpp"

#include <cistern/error.hpp>

#include <algorithm>
#include <array>
#include <limits>

namespace cistern {
namespace config {
namespace {

struct CodecLevels {
    Compression::Codec codec;
    std::string_view name;
    int lowest;  ///< Also the default.
    int highest;
};

constexpr auto codecs = std::to_array<CodecLevels>({
    {Compression::Codec::none, "none", 0, 0},
    {Compression::Codec::gzip, "gzip", 1, 9},
    {Compression::Codec::zstd, "zstd", 1, 22},
    {Compression::Codec::lz4, "lz4", 0, 0},
});

/// The meaning of a word, in any letter case.
template <class T>
std::optional<T> choose(const Node& node,
                        std::initializer_list<std::pair<std::string_view, T>> words) {
    const std::string given = fold(node.text);
    for (const auto& [word, meaning] : words) {
        if (given == word) {
            return meaning;
        }
    }
    return std::nullopt;
}

std::optional<Compression> to_compression(std::string_view text) {
    const std::size_t colon = text.find(':');
    const std::string name = fold(text.substr(0, colon));
    const auto* const known = std::ranges::find(codecs, name, &CodecLevels::name);
    if (known == codecs.end()) {
        return std::nullopt;
    }
    if (colon == std::string_view::npos) {
        return Compression{known->codec, known->lowest};
    }
    const std::uint64_t level = to_count(text.substr(colon + 1)).value_or(0);
    if (level == 0 || std::cmp_greater(level, known->highest)) {
        return std::nullopt;
    }
    return Compression{known->codec, static_cast<int>(level)};
}

std::optional<Subfiles> to_subfiles(std::string_view text) {
    const std::string word = fold(text);
    if (word != "none" && word != "node") {
        return std::nullopt;
    }
    Subfiles subfiles;
    subfiles.mode = word == "node" ? Subfiles::Mode::node : Subfiles::Mode::none;
    return subfiles;
}

}  // namespace

std::optional<bool> Booleans::read(const Node& node) {
    return choose<bool>(node, {{"true", true}, {"false", false}});
}

std::string Counts::describe() const { return concat("a whole number of at least ", least); }

std::optional<std::uint64_t> Counts::read(const Node& node) const {
    return node.count >= least ? node.count : std::nullopt;
}

void Counts::check(std::string_view key, std::uint64_t count) const {
    if (count < least) {
        throw UsageError(concat(key, ": expected at least ", least, ", received ", count));
    }
}

std::optional<Engine> EngineValues::read(const Node& node) {
    return choose<Engine>(node, {{"auto", Engine::automatic},
                                 {"automatic", Engine::automatic},
                                 {"direct", Engine::direct},
                                 {"mpio", Engine::mpio}});
}

std::string CompressionValues::describe() {
    return R"("none", "lz4", "gzip", "gzip:1" to "gzip:9", "zstd", or "zstd:1" to "zstd:22")";
}

std::optional<Compression> CompressionValues::read(const Node& node) {
    return to_compression(node.text);
}

void CompressionValues::check(std::string_view key, Compression compression) {
    const auto* const known = std::ranges::find(codecs, compression.codec, &CodecLevels::codec);
    if (known == codecs.end()) {
        throw UsageError(concat(key, ": expected ", describe()));
    }
    if (compression.level < known->lowest || compression.level > known->highest) {
        throw UsageError(concat(key, ": expected a ", known->name, " level from ", known->lowest,
                                " to ", known->highest, ", received ", compression.level));
    }
}

std::string ChunkValues::describe() {
    return R"("auto", "none", or an array of 1 to 32 whole numbers above 0)";
}

std::optional<Chunks> ChunkValues::read(const Node& node) {
    if (node.kind != Node::Kind::array) {
        return choose<Chunks>(node, {{"auto", Chunks::automatic()},
                                     {"automatic", Chunks::automatic()},
                                     {"none", Chunks::none()}});
    }
    std::vector<std::uint64_t> extents;
    extents.reserve(node.children.size());
    for (const Node& extent : node.children) {
        extents.push_back(extent.count.value_or(0));
    }
    if (extents.empty() || extents.size() > Shape::max_axes || std::ranges::min(extents) == 0) {
        return std::nullopt;
    }
    return Chunks(Shape(extents));
}

void ChunkValues::check(std::string_view key, const Chunks& chunks) {
    chunks.shape.validate("chunks");
    if (std::ranges::count(chunks.shape, 0U) > 0) {
        throw UsageError(concat(key, ": expected extents of at least 1, received ", chunks.shape));
    }
}

std::string SubfileValues::describe() {
    return R"("none", "node", or a whole number of at least 1)";
}

std::optional<Subfiles> SubfileValues::read(const Node& node) {
    if (const auto count = Counts{1}.read(node)) {
        return std::min<std::uint64_t>(*count, std::numeric_limits<std::int64_t>::max());
    }
    return to_subfiles(node.text);
}

void SubfileValues::check(std::string_view key, const Subfiles& subfiles) {
    if (subfiles.mode == Subfiles::Mode::count && subfiles.count < 1) {
        throw UsageError(concat(key, ": expected ", describe(), ", received ", subfiles.count));
    }
}

}  // namespace config

Subfiles::Subfiles(std::string_view word) {
    const std::optional<Subfiles> known = config::to_subfiles(word);
    if (!known) {
        throw UsageError(concat("subfiles: expected ", config::SubfileValues::describe(),
                                ", received ", quote(word)));
    }
    *this = *known;
}

Compression Compression::parse(std::string_view text) {
    if (const auto compression = config::to_compression(text)) {
        return *compression;
    }
    throw UsageError(concat("compression: expected ", config::CompressionValues::describe(),
                            ", received ", quote(text)));
}

}  // namespace cistern
