#include "conventions/scene/directions.hpp"

#include "base/nearby.hpp"
#include "conventions/description/attributes.hpp"

namespace cistern::description {
namespace {

/// Its first run of letters, in lower case: `x` for `X_face`.
std::string stem_of(std::string_view name) {
    std::string stem;
    for (const char letter : name) {
        const char lower =
            letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
        if (lower < 'a' || lower > 'z') {
            break;
        }
        stem += lower;
    }
    return stem;
}

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

}  // namespace

Direction direction_of(std::string_view name) {
    std::string stem = stem_of(name);
    if (stem.size() == 2 && stem[0] == 'n') {  // A length, such as `nx`, serves as a name too.
        stem.erase(0, 1);
    }
    if (is_among(stem, {"lon", "longitude"})) {
        return 0;
    }
    if (is_among(stem, {"lat", "latitude"})) {
        return 1;
    }
    if (is_among(stem, {"lev", "level", "layer", "height", "depth", "altitude"})) {
        return 2;
    }
    const std::size_t letter = std::string_view("xyz").find(stem.empty() ? ' ' : stem[0]);
    const bool is_marked =
        letter != std::string_view::npos && !names_components(stem) &&
        (stem.size() <= 2 ||
         is_among(stem.substr(1), {"face", "edge", "node", "cell", "mid", "stag", "coord"}));
    return is_marked ? Direction(letter) : std::nullopt;
}

Direction direction_of(const Variable& coordinate) {
    const std::string axis = text_of(coordinate.attributes, "axis").value_or("");
    if (is_among(axis, {"X", "Y", "Z"})) {
        return direction_of(axis);
    }
    if (is_among(coordinate.units, {"degrees_east", "degree_east", "degrees_E", "degree_E"})) {
        return 0;
    }
    if (is_among(coordinate.units, {"degrees_north", "degree_north", "degrees_N", "degree_N"})) {
        return 1;
    }
    return coordinate.attributes.contains("positive") ? 2
                                                      : direction_of(last_part(coordinate.path));
}

bool names_space(std::string_view name) {
    return direction_of(name) || is_among(stem_of(name), {"i", "j", "k", "ni", "nj", "nk"});
}

bool names_components(std::string_view name) {
    const std::string stem = stem_of(name);
    return stem.starts_with("comp") || stem.starts_with("vec") || is_among(stem, {"xy", "xyz"});
}

}  // namespace cistern::description
