#include "conventions/description/attributes.hpp"

namespace cistern::description {
namespace {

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
