/// \file
/// Creating objects that hold no data of their own.
#pragma once

#include "base/storage.hpp"
#include "hdf5/handle.hpp"

#include <cistern/type.hpp>

namespace cistern::h5 {

/// Creates the missing groups above `path` if their names are not all ASCII. HDF5 would do that on
/// the way, but marks such names as ASCII, and some readers then garble them.
/// `naming` are link properties that state UTF-8.
void add_utf8_parents(hid_t location, const std::string& path, hid_t naming);

/// Paths lie below one group. Missing groups on them are created.
class Linker {
public:
    explicit Linker(hid_t group);

    void remove(const std::string& path) const;
    void add_group(const std::string& path) const;

    /// An external link or, without a `file`, a soft one.
    void add_link(const std::string& path, const std::string& file,
                  const std::string& original) const;

    /// A virtual dataset with the shape and fill value of `storage`, which all of `original` fills.
    void add_virtual(const std::string& path, const Type& type, const Storage& storage,
                     const std::string& file, const std::string& original) const;

    /// A dataset that takes no space.
    [[nodiscard]] Dataset add_empty(const std::string& path, const Type& type,
                                    const Shape& shape) const;

private:
    /// The link properties for a new object at `path`.
    [[nodiscard]] hid_t naming_for(const std::string& path) const;

    hid_t group_;
    Properties naming_;
};

}  // namespace cistern::h5
