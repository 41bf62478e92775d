#include "conventions/description/attributes.hpp"

#include "base/cast.hpp"

namespace cistern::description {
namespace {

/// Writers differ in whether a list is an array type, or has an axis.
Type innermost(const Type& type) {
    return type.kind() == Type::Kind::array ? innermost(type.element()) : type;
}

template <class T>
std::optional<T> single(const Attributes& attributes, std::string_view name,
                        std::vector<T> (*elements_in)(const Value&)) {
    const auto found = attributes.find(name);
    if (found == attributes.end() ||
        found->second.bytes.size() != innermost(found->second.type).size()) {
        return std::nullopt;
    }
    std::vector<T> elements = elements_in(found->second);
    return elements.empty() ? std::nullopt : std::optional(std::move(elements.front()));
}

}  // namespace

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

std::optional<double> number_of(const Attributes& attributes, std::string_view name) {
    return single(attributes, name, numbers_in);
}

std::optional<std::string> text_of(const Attributes& attributes, std::string_view name) {
    return single(attributes, name, texts_in);
}

std::string joined_path(std::string_view group, std::string_view name) {
    return std::string(group).append(group.empty() || name.empty() ? "" : "/").append(name);
}

}  // namespace cistern::description
