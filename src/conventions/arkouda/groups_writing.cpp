#include "base/path.hpp"
#include "conventions/arkouda/groups.hpp"

namespace cistern::conventions {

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

}  // namespace cistern::conventions
