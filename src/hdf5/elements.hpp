/// \file
/// Values of any HDF5 type in memory, with the references and variable-length data in them.
#pragma once

#include "hdf5/listed_file.hpp"
#include "hdf5/stored_elements.hpp"

#include <cistern/shape.hpp>

#include <functional>

namespace cistern::h5 {

/// An open file and what is in it.
struct ListedFile {
    explicit ListedFile(hid_t open_file, bool takes_in_linked = false,
                        const std::set<std::string>& left_out = {})
        : file(open_file), table(open_file, takes_in_linked, left_out) {}

    hid_t file;
    LinkTable table;
};

class Elements {
public:
    explicit Elements(const Attribute& attribute);
    Elements(hid_t dataset, const Box& box);
    /// `fill` reads them in libhdf5's place. \pre Their type does not point elsewhere.
    Elements(hid_t dataset, const Box& box, const std::function<void(std::byte*)>& fill);

    [[nodiscard]] hid_t type() const noexcept { return type_; }
    [[nodiscard]] hid_t space() const noexcept { return space_; }
    [[nodiscard]] const std::byte* data() noexcept { return elements_.data(); }

    /// Makes references lead to the same paths in `copy`. One that leads nowhere becomes null.
    /// \throws UnsupportedError for the kind of reference that came with HDF5 1.12.
    void redirect(const ListedFile& original, hid_t copy);

    /// The same for equal values, in whichever file.
    [[nodiscard]] std::string fingerprint(const ListedFile& contents);

private:
    Elements(hid_t type, Space space);

    Datatype type_;
    Space space_;
    std::size_t count_;
    StoredElements elements_;
};

}  // namespace cistern::h5
