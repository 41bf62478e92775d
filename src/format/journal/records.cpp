#include "format/journal/records.hpp"

#include "base/message.hpp"

#include <cistern/error.hpp>

#include <array>

namespace cistern::journal {
namespace {

constexpr std::uint64_t signature = 0x324e524a4e545343;        // "CSTNJRN2"
constexpr std::uint64_t first_signature = 0x4c4e524a4e545343;  // "CSTNJRNL"
constexpr std::size_t head_bytes = 2 * word_bytes;

/// The record at `at`, if it is whole. All of it is then in `bytes`.
std::optional<Record> read_record(const sys::File& file, const Trailer& trailer, std::uint64_t at,
                                  std::vector<std::byte>& bytes) {
    std::array<std::byte, head_bytes> head{};
    if (at >= trailer.address || file.read_some(at, head) < head.size()) {
        return std::nullopt;
    }
    const FileRange range{word_at(head, 0), word_at(head, 1)};
    if (range.size == 0 || range.size > most_record_bytes ||
        range.address > trailer.committed_size || range.end() > trailer.committed_size) {
        return std::nullopt;
    }
    bytes.resize(range.size + record_overhead_bytes);
    if (file.read_some(at, bytes) < bytes.size() || !has_valid_checksum(bytes, trailer.token)) {
        return std::nullopt;
    }
    return Record{range.address, at + head_bytes, std::span(bytes).subspan(head_bytes, range.size)};
}

}  // namespace

void write_trailer(const sys::File& file, const Trailer& trailer) {
    std::vector<std::byte> bytes;
    append_words(bytes, {signature, trailer.token, trailer.committed_size, trailer.records,
                         trailer.needed_bytes});
    append_checksum(bytes, 0, trailer.address);
    sys::check_size_limit(file.path(), trailer.address + bytes.size());
    file.write(trailer.address, bytes);
}

std::optional<Trailer> read_trailer(const sys::File& file, std::uint64_t file_size) {
    std::array<std::byte, Trailer::bytes> last{};
    if (file_size < last.size() || file.read_some(file_size - last.size(), last) < last.size()) {
        return std::nullopt;
    }
    // That of version 1.1.0 lacks `needed_bytes`.
    const bool is_first = word_at(last, 1) == first_signature;
    const std::span<const std::byte> bytes = std::span(last).subspan(is_first ? word_bytes : 0);
    const std::uint64_t address = file_size - bytes.size();
    if ((!is_first && word_at(bytes, 0) != signature) || !has_valid_checksum(bytes, address)) {
        return std::nullopt;
    }
    const Trailer trailer{address,
                          word_at(bytes, 1),
                          word_at(bytes, 2),
                          word_at(bytes, 3),
                          is_first ? 0 : word_at(bytes, 4),
                          !is_first};
    const bool is_in_order =
        trailer.committed_size <= trailer.records && trailer.records <= address;
    return is_in_order ? std::optional(trailer) : std::nullopt;
}

void append_record(std::vector<std::byte>& records, const sys::File& file, FileRange range,
                   std::uint64_t token) {
    const std::size_t first = records.size();
    append_words(records, {range.address, range.size});
    records.resize(records.size() + range.size);
    file.read(range.address, std::span(records).last(range.size));
    append_checksum(records, first, token);
}

void for_each_record(const sys::File& file, const Trailer& trailer,
                     const std::function<void(const Record&)>& visit) {
    std::vector<std::byte> bytes;
    for (std::uint64_t at = trailer.records;; at += bytes.size()) {
        const std::optional<Record> record = read_record(file, trailer, at, bytes);
        if (!record) {
            if (at - trailer.records < trailer.needed_bytes) {
                refuse_lost_journal(file);
            }
            return;
        }
        visit(*record);
    }
}

void refuse_lost_journal(const sys::File& file) {
    throw FormatError(concat(quote(file.path().native()),
                             " is damaged: a change to it was interrupted, and the journal that "
                             "would undo that has been cut off or damaged"));
}

bool has_records(const sys::File& file, const Trailer& trailer) {
    std::vector<std::byte> bytes;
    return read_record(file, trailer, trailer.records, bytes).has_value();
}

}  // namespace cistern::journal
