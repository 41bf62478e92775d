/// \file
/// Reading attributes.
#pragma once

#include "read/tree.hpp"

namespace cistern::reader {

/// Sorted. In an iteration, Cistern's own and those of dimension scales are left out.
[[nodiscard]] std::vector<std::string> attribute_names(const Entry& entry, PathStart start);

class Attribute {
public:
    Attribute(const decode::File& file, const decode::Attribute& attribute)
        : file_(file), contents_(attribute.contents()) {}

    /// \throws NotFoundError
    [[nodiscard]] static Attribute of(const Entry& entry, std::string_view name);

    [[nodiscard]] AttributeInfo info() const;

    /// All elements or, if `single`, the only one. The axes of an array type and those of the
    /// attribute stand in for each other, as writers differ in which they use.
    void read(const detail::Sink& sink, bool single) const;

    template <Readable T>
    [[nodiscard]] std::vector<T> read() const {
        return detail::collect<T>([&](const detail::Sink& sink) { read(sink, false); });
    }

    /// In the nearest type that a `Writer` stores.
    [[nodiscard]] Value value() const;

    /// Follows all that the elements point to, whatever their type. Returns the size of the longest
    /// string of variable length.
    std::size_t examine() const;  // NOLINT(*-nodiscard)

private:
    /// netCDF stores an empty text with a null dataspace.
    [[nodiscard]] bool is_empty_text() const noexcept;

    const decode::File& file_;
    decode::Attribute::Contents contents_;
};

/// One of Cistern's own lists, however long. It is empty only if the attribute is missing.
/// \throws FormatError if that holds anything but strings of one size.
[[nodiscard]] std::vector<std::string> own_texts(const decode::Object& object,
                                                 std::string_view name);

/// For a name that any program may use: empty unless the attribute holds a single string.
[[nodiscard]] std::string single_text(const decode::Object& object, std::string_view name);

}  // namespace cistern::reader
