/// \file
/// An object's links or its attributes. A few are messages in its header: HDF5's compact storage.
/// More, or larger ones, go to dense storage: a fractal heap, with a B-tree of their names.
#pragma once

#include "format/encode/fractal_heap.hpp"
#include "format/encode/object_header.hpp"
#include "format/model.hpp"

namespace cistern::format {

/// Serves one object after another, and keeps its buffers between them.
class NamedMessages {
public:
    /// `kind` is `Message::link` or `Message::attribute`.
    explicit NamedMessages(Message kind) noexcept : kind_(kind) {}

    /// Starts on the next object.
    void clear() noexcept;

    /// \name Adding
    /// The arguments must live until `clear`.
    /// \{
    void add(const Attribute& attribute);
    /// `address` is that of the child's header. An external link has none.
    void add(const Object& child, std::uint64_t address);
    /// \}

    /// Writes the dense storage, if the messages need it. This comes before the object's header.
    void write_dense_storage(Output& out);

    /// Adds the Link Info or Attribute Info message, and the messages that are compact.
    void add_to(ObjectHeader& header) const;

private:
    struct Entry {
        std::string_view name;
        std::size_t start;  ///< Of its head, in `heads_`.
        std::size_t end;
        std::span<const std::byte> tail;
    };

    [[nodiscard]] HeapObject bytes_at(const Entry& entry) const noexcept;
    [[nodiscard]] bool fits_header() const noexcept;
    [[nodiscard]] std::uint64_t write_name_index(Output& out,
                                                 std::span<const std::uint64_t> ids) const;

    Message kind_;
    Bytes heads_;
    std::vector<Entry> entries_;
    std::uint64_t heap_ = no_address;
    std::uint64_t name_index_ = no_address;
};

}  // namespace cistern::format
