#include "conventions/mesh/group.hpp"

#include "base/path.hpp"

namespace cistern::mesh {
namespace {

std::optional<Kind> kind_of(const Reader& reader, std::string_view group) {
    const std::optional<std::string> text = text_attribute(reader, group, kind_attribute);
    for (const Kind kind : {Kind::amr, Kind::unstructured}) {
        if (text == name_of(kind)) {
            return kind;
        }
    }
    return std::nullopt;
}

}  // namespace

std::optional<std::string> text_attribute(const Reader& reader, std::string_view path,
                                          std::string_view name) {
    if (!conventions::has_attribute(reader, path, name)) {
        return std::nullopt;
    }
    const AttributeInfo info = reader.attribute_info(path, name);
    if (!info.shape.empty() || (info.type.kind() != Type::Kind::string &&
                                info.type.kind() != Type::Kind::variable_string)) {
        return std::nullopt;
    }
    return reader.attribute<std::string>(path, name);
}

std::string group_path(std::string_view name) {
    std::string path = normal_path(name);
    if (path.empty()) {
        throw UsageError("expected a name for the mesh, received none");
    }
    return path;
}

void expect_group(const Reader& reader, std::string_view name, Kind kind) {
    if (kind_of(reader, name) != kind) {
        throw MismatchError(concat("read ", quote(name), ": expected a group whose attribute ",
                                   kind_attribute, " is ", quote(name_of(kind))));
    }
}

Shape field_shape(std::uint64_t rows, std::uint64_t components) {
    if (components == 0) {
        throw UsageError("expected at least 1 component, received 0");
    }
    return components == 1 ? Shape{rows} : Shape{rows, components};
}

std::vector<Entry> list(const Reader& reader) {
    std::vector<Entry> meshes;
    for (std::string& group : reader.groups()) {
        if (const std::optional<Kind> kind = kind_of(reader, group)) {
            meshes.push_back({std::move(group), *kind});
        }
    }
    return meshes;
}

}  // namespace cistern::mesh
