#include "conventions/arkouda/groups.hpp"

#include <array>

namespace cistern::conventions {

const char* describe(ObjectType type) {
    constexpr std::array names{"an array of big integers", "a group of strings", "a ragged array"};
    return names.at(static_cast<std::size_t>(type) - 1);
}

void expect_group(const Reader& reader, std::string_view name, ObjectType type,
                  std::string_view member) {
    const auto expected = static_cast<std::int64_t>(type);
    const auto found = attribute_or(reader, name, "ObjType", expected);
    if (found != expected || !reader.contains(child(name, member))) {
        throw MismatchError(concat("read ", quote(name), ": expected ", describe(type),
                                   ", a group of ObjType ", expected, " that holds ", member));
    }
}

}  // namespace cistern::conventions
