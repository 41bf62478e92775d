/// \file
/// The attribute by which a group is known as a mesh.
#pragma once

#include "conventions/common.hpp"

#include <cistern/mesh.hpp>

namespace cistern::mesh {

inline constexpr std::string_view kind_attribute = "mesh_type";

[[nodiscard]] inline std::string_view name_of(Kind kind) {
    return kind == Kind::amr ? "amr" : "unstructured";
}

/// An attribute that is one string. Other programs may use its name for something else, so any
/// other value counts as none.
[[nodiscard]] std::optional<std::string> text_attribute(const Reader& reader, std::string_view path,
                                                        std::string_view name);

/// The one spelling of a mesh's name. \throws UsageError for a bad or an empty one.
[[nodiscard]] std::string group_path(std::string_view name);

inline void mark_group(Writer& writer, std::string_view name, Kind kind) {
    writer.set_attribute(name, kind_attribute, name_of(kind));
}

/// \throws NotFoundError, or MismatchError if `name` is not a mesh of this kind.
void expect_group(const Reader& reader, std::string_view name, Kind kind);

/// \throws FormatError about the mesh `name`.
template <class... Parts>
[[noreturn]] void throw_malformed(std::string_view name, const Parts&... parts) {
    throw FormatError(concat("read the mesh ", quote(name), ": ", parts...));
}

/// \throws the error that `borrow` or `copy` has left in `data`.
[[nodiscard]] inline const Buffer& buffer_of(const Payload& data) {
    if (data.error) {
        std::rethrow_exception(data.error);
    }
    return data.buffer;
}

/// The shape of a field's dataset. A single component has no axis of its own.
/// \throws UsageError for no components.
[[nodiscard]] Shape field_shape(std::uint64_t rows, std::uint64_t components);

}  // namespace cistern::mesh
