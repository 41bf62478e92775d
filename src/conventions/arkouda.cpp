#include "conventions/arkouda.hpp"

#include "base/path.hpp"

namespace cistern::conventions {
namespace {

const char* describe(ObjectType type) {
    constexpr std::array names{"an array of big integers", "a group of strings", "a ragged array"};
    return names.at(static_cast<std::size_t>(type) - 1);
}

}  // namespace

void mark(Writer& writer, std::string_view path, ObjectType type) {
    writer.set_attribute(path, "ObjType", static_cast<std::int64_t>(type));
}

DatasetOptions for_structure(DatasetOptions options) {
    options.store_as.reset();
    options.fill.reset();
    return options;
}

Tally begin_group(Writer& writer, std::string_view name, ObjectType type,
                  const DatasetOptions& options, std::uint64_t value) {
    std::string path;
    checked(writer, name, [&] {
        path = normal_path(name);
        if (path.empty()) {
            throw UsageError(concat(describe(type), " needs a name"));
        }
        if (options.resizable.value_or(false)) {
            throw UsageError(concat(describe(type), " cannot be resizable"));
        }
    });
    const Tally tally = tally_and_clear(writer, path, value);
    mark(writer, path, type);
    return tally;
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
