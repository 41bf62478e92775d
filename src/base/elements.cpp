#include "base/elements.hpp"

#include "base/cast.hpp"

#include <iterator>
#include <sstream>

namespace cistern {

Type innermost(const Type& type) {
    return type.kind() == Type::Kind::array ? innermost(type.element()) : type;
}

std::vector<double> numbers_in(const Value& value) {
    const Type type = innermost(value.type);
    std::vector<double> numbers;
    for (std::size_t at = 0; is_number(type) && at < value.bytes.size(); at += type.size()) {
        numbers.push_back(static_cast<double>(long_double_at(type, &value.bytes[at])));
    }
    return numbers;
}

std::vector<std::string> texts_in(const Value& value) {
    const Type type = innermost(value.type);
    const bool is_text = type.kind() == Type::Kind::string;
    std::vector<std::string> texts;
    for (std::size_t at = 0; is_text && at < value.bytes.size(); at += type.size()) {
        const std::string_view padded(reinterpret_cast<const char*>(&value.bytes[at]), type.size());
        texts.emplace_back(padded.substr(0, padded.find('\0')));
    }
    return texts;
}

std::vector<std::string> words_in(const Value& value) {
    std::vector<std::string> words;
    for (const std::string& text : texts_in(value)) {
        std::istringstream in(text);
        std::copy(std::istream_iterator<std::string>(in), {}, std::back_inserter(words));
    }
    return words;
}

}  // namespace cistern
