/// \file
/// Reading attributes.
#pragma once

#include "read/convert.hpp"

#include <cistern/reader.hpp>

namespace cistern::reader {

/// Sorted. In an iteration, those that record reuse and named axes are left out.
/// \throws NotFoundError if there is no object at `path`.
[[nodiscard]] std::vector<std::string> attribute_names(hid_t root, const std::string& path);

class Attribute {
public:
    /// \throws NotFoundError, FormatError
    Attribute(hid_t root, const std::string& path, const std::string& name);

    [[nodiscard]] AttributeInfo info() const;

    /// All elements or, if `single`, the only one. The axes of an array type and those of the
    /// attribute stand in for each other, as writers differ in which they use.
    void read(const detail::Sink& sink, bool single) const;

    /// In the nearest type that a `Writer` stores.
    [[nodiscard]] Value value() const;

    /// Reads the elements in their stored type, whatever that is, and discards them.
    void read_stored() const;

private:
    h5::Attribute handle_;
    h5::Datatype stored_type_;
    h5::Space space_;
    Shape shape_;
};

}  // namespace cistern::reader
