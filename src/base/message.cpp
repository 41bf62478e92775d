#include "base/message.hpp"

namespace cistern {
namespace {

/// How much of each end of a very long name is shown.
constexpr std::size_t end_bytes = 150;

void append_escaped(std::string& text, std::string_view name) {
    constexpr std::string_view digits = "0123456789abcdef";
    for (const char character : name) {
        const auto code = static_cast<unsigned char>(character);
        if (code < 0x20 || code == 0x7f) {
            text += {'\\', 'x', digits[code / 16], digits[code % 16]};
        } else if (character == '"' || character == '\\') {
            text += {'\\', character};
        } else {
            text += character;
        }
    }
}

/// The start of the UTF-8 character that has the byte at `position`.
std::size_t character_start(std::string_view text, std::size_t position) {
    while (position > 0 && (static_cast<unsigned char>(text[position]) & 0xc0U) == 0x80U) {
        --position;
    }
    return position;
}

}  // namespace

std::string quote(std::string_view name) {
    std::string text = "\"";
    if (name.size() > 3 * end_bytes) {
        append_escaped(text, name.substr(0, character_start(name, end_bytes)));
        text += "...";
        name.remove_prefix(name.size() - end_bytes - 3);
        name.remove_prefix(character_start(name, 3));
    }
    append_escaped(text, name);
    return text + '"';
}

}  // namespace cistern
