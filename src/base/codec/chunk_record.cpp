#include "base/codec/chunk_record.hpp"

#include <algorithm>
#include <numeric>
#include <sstream>

namespace cistern::codec {
namespace {

constexpr std::string_view title = "Cistern chunk record 1:";
constexpr std::uint64_t section_chunks = 1024;
/// A comment must fit into one header message of 64 KiB.
constexpr std::uint64_t most_sections = 2048;

/// The output function of SplitMix64: one to one, and each bit affects all others.
std::uint64_t mix(std::uint64_t value) noexcept {
    value = (value ^ value >> 30U) * 0xbf58476d1ce4e5b9U;
    value = (value ^ value >> 27U) * 0x94d049bb133111ebU;
    return value ^ value >> 31U;
}

std::string_view last_line(std::string_view text) { return text.substr(text.rfind('\n') + 1); }

}  // namespace

std::uint64_t digest_of(ChunkOffset offset, const ChunkLocation& chunk) noexcept {
    std::uint64_t digest = mix(chunk.size ^ std::uint64_t{chunk.skipped} << 32U);
    for (const std::uint64_t position : offset) {
        digest = mix(digest ^ position);
    }
    return mix(digest ^ chunk.address);
}

ChunkRecord::ChunkRecord(const Shape& shape, std::uint64_t chunks) {
    const std::uint64_t rows = std::max<std::uint64_t>(shape[0], 1);
    const auto sections = std::clamp<std::uint64_t>(chunks / section_chunks, 1, most_sections);
    section_rows = (rows - 1) / sections + 1;
    digests = std::vector<std::uint64_t>((rows - 1) / section_rows + 1);
}

void ChunkRecord::add(ChunkOffset offset, const ChunkLocation& chunk) {
    ++count;
    stored_bytes += chunk.size;
    digests[section_of(offset[0])] += digest_of(offset, chunk);
}

std::size_t ChunkRecord::section_of(std::uint64_t row) const noexcept {
    return std::min<std::uint64_t>(row / section_rows, digests.size() - 1);
}

std::uint64_t ChunkRecord::total_digest() const noexcept {
    return std::accumulate(digests.begin(), digests.end(), std::uint64_t{0});
}

std::string ChunkRecord::text() const {
    std::ostringstream out;
    out.imbue(std::locale::classic());
    // Fixed widths, so that a new record takes the place of the old one in the header.
    out << title << ' ' << has_zero_chunks << std::hex;
    out.fill('0');
    const auto put = [&](std::uint64_t number) {
        (out << ' ').width(16);
        out << number;
    };
    std::ranges::for_each(std::array{count, stored_bytes, section_rows}, put);
    std::ranges::for_each(digests, put);
    return std::move(out).str();
}

std::optional<ChunkRecord> ChunkRecord::parse(std::string_view comment) {
    const std::string_view line = last_line(comment);
    if (!line.starts_with(title)) {
        return std::nullopt;
    }
    std::istringstream in{std::string(line.substr(title.size()))};
    in.imbue(std::locale::classic());
    ChunkRecord record;
    in >> record.has_zero_chunks >> std::hex >> record.count >> record.stored_bytes >>
        record.section_rows;
    record.digests.clear();
    for (std::uint64_t digest = 0; in >> digest;) {
        record.digests.push_back(digest);
    }
    const bool is_whole = in.eof() && record.section_rows > 0 && !record.digests.empty();
    return is_whole ? std::optional(std::move(record)) : std::nullopt;
}

std::string_view without_record(std::string_view comment) {
    if (const std::string_view line = last_line(comment); line.starts_with(title)) {
        comment.remove_suffix(std::min(line.size() + 1, comment.size()));
    }
    return comment;
}

}  // namespace cistern::codec
