#include "base/codec/chunk_record.hpp"

#include <sstream>

namespace cistern::codec {
namespace {

constexpr std::string_view title = "Cistern chunk record 1:";

std::string_view last_line(std::string_view text) { return text.substr(text.rfind('\n') + 1); }

}  // namespace

std::optional<ChunkRecord> ChunkRecord::parse(std::string_view comment) {
    const std::string_view line = last_line(comment);
    if (!line.starts_with(title)) {
        return std::nullopt;
    }
    std::istringstream in{std::string(line.substr(title.size()))};
    in.imbue(std::locale::classic());
    ChunkRecord record;
    return in >> record.has_zero_chunks >> std::hex >> record.count ? std::optional(record)
                                                                    : std::nullopt;
}

std::string_view without_record(std::string_view comment) {
    if (const std::string_view line = last_line(comment); line.starts_with(title)) {
        comment.remove_suffix(std::min(line.size() + 1, comment.size()));
    }
    return comment;
}

}  // namespace cistern::codec
