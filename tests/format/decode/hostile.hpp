/// \file
/// Decoding bytes that may be anything, for the mutation test and the fuzzer.
#pragma once

#include "format/checksum.hpp"
#include "format/decode/dump.hpp"
#include "format/encode/output.hpp"

namespace test {

/// Mends the checksum of each structure that it hands out, so that a change gets past it as one in
/// a crafted file would. Each piece is a copy, whose bounds a sanitizer then knows.
class MendingSource final : public decode::Source {
public:
    explicit MendingSource(decode::ByteSpan file) noexcept : file_(file) {}

    [[nodiscard]] std::uint64_t size() const noexcept override { return file_.size(); }

    [[nodiscard]] decode::Piece load(std::uint64_t position, std::size_t count) const override {
        if (position > size() || count > size() - position) {
            throw std::logic_error("the decoder asks for bytes beyond the file");
        }
        const decode::ByteSpan stored = file_.subspan(position, count);
        std::vector<std::byte> bytes(stored.begin(), stored.end());
        if (ends_with_checksum(stored)) {
            cistern::format::store(&bytes[count - 4],
                                   cistern::format::checksum(stored.first(count - 4)), 4);
        }
        return decode::make_piece(std::move(bytes));
    }

private:
    /// The decoder also loads the start of some structures, to learn their size.
    static bool ends_with_checksum(decode::ByteSpan bytes) {
        constexpr std::array<std::string_view, 12> signatures = {"OCHK", "BTHD", "BTIN", "BTLF",
                                                                 "FRHP", "FHIB", "FAHD", "FADB",
                                                                 "EAHD", "EAIB", "EASB", "EADB"};
        const std::string_view signature = decode::text_in(bytes).substr(0, 4);
        return signature == "OHDR"
                   ? bytes.size() > 34
                   : bytes.size() > 9 && std::ranges::count(signatures, signature) > 0;
    }

    decode::ByteSpan file_;
};

/// Decodes all that it can. Any exception but a `FormatError` gets out.
/// \returns how many of those there were.
inline int decode_hostile(decode::ByteSpan file) {
    int errors = 0;
    try {
        (void)dump(std::make_shared<MendingSource>(file),
                   {.value_bytes = 2 * cistern::KiB,
                    .on_error = [&](const cistern::FormatError& /*error*/) { ++errors; }});
    } catch (const cistern::FormatError&) {
        ++errors;
    }
    return errors;
}

}  // namespace test
