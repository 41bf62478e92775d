#include "config/validate.hpp"

#include "config/text.hpp"
#include "core/failure.hpp"
#include "core/limits.hpp"
#include "core/message.hpp"

#include <algorithm>
#include <array>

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

void validate(Compression compression) {
    const auto* const known = std::ranges::find(codecs, compression.codec, &CodecLevels::codec);
    if (known == codecs.end()) {
        throw UsageError(concat("compression: expected ", allowed_compression));
    }
    if (compression.level < known->lowest || compression.level > known->highest) {
        throw UsageError(concat("compression: expected a ", known->name, " level from ",
                                known->lowest, " to ", known->highest, ", received ",
                                compression.level));
    }
}

void validate(const Chunks& chunks) {
    chunks.shape.validate("chunks");
    if (std::ranges::count(chunks.shape, 0U) > 0) {
        throw UsageError(concat("chunks: expected extents of at least 1, received ", chunks.shape));
    }
}

void refuse_without_chunks(const std::optional<Chunks>& chunks, bool wanted, const char* setting) {
    if (wanted && is_contiguous(chunks)) {
        throw UsageError(concat(setting, R"( needs chunks, but chunks is "none")"));
    }
}

void validate_count(std::optional<std::size_t> count, const char* setting) {
    if (count == 0U) {
        throw UsageError(concat(setting, ": expected at least 1, received 0"));
    }
}

void validate(const DatasetRule& rule) {
    if (rule.pattern.empty() || rule.pattern.size() > limits::name_bytes ||
        rule.pattern.find('\0') != std::string::npos) {
        throw UsageError(concat("datasets: expected a pattern of 1 to ", limits::name_bytes,
                                " bytes that are not zero, received ", quote(rule.pattern)));
    }
    try {
        config::validate(rule.options);
    } catch (const UsageError&) {
        Failure::current().in("datasets " + quote(rule.pattern)).raise();
    }
}

}  // namespace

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

bool is_contiguous(const std::optional<Chunks>& chunks) {
    return chunks && chunks->mode == Chunks::Mode::none;
}

bool is_compressed(const std::optional<Compression>& compression) {
    return compression && compression->codec != Compression::Codec::none;
}

void validate(const DatasetOptions& options) {
    if (options.chunks) {
        validate(*options.chunks);
    }
    if (options.compression) {
        validate(*options.compression);
    }
    refuse_without_chunks(options.chunks, is_compressed(options.compression), "compression");
    refuse_without_chunks(options.chunks, options.resizable == true, "resizable");
}

void validate(const Options& options) {
    validate(DatasetOptions{options.chunks, options.compression});
    refuse_without_chunks(options.chunks, options.checksum == true, "checksum");
    validate_count(options.keep_last, "keep_last");
    validate_count(options.max_open_files, "max_open_files");
    for (const DatasetRule& rule : options.datasets) {
        validate(rule);
    }
}

}  // namespace config

Compression Compression::parse(std::string_view text) {
    if (const auto compression = config::to_compression(text)) {
        return *compression;
    }
    throw UsageError(
        concat("compression: expected ", config::allowed_compression, ", received ", quote(text)));
}

}  // namespace cistern
