/// \file
/// Writing attributes.
#pragma once

#include "hdf5/type_cache.hpp"

#include <cistern/data.hpp>

#include <optional>

namespace cistern::h5 {

/// Keeps what HDF5 needs from one attribute to the next, as there may be very many.
class AttributeWriter {
public:
    AttributeWriter();

    /// \pre The object has no attribute of this name.
    void create(hid_t object, const std::string& name, const Value& value) {
        create(object, {}, name, value);
    }

    /// The same for the object at a path below `location`. It is not opened, which for a dataset
    /// costs more than several attributes do.
    void create(hid_t location, const std::string& path, const std::string& name,
                const Value& value);

private:
    Properties utf8_name_;
    Space scalar_;
    TypeCache utf8_types_;
    TypeCache ascii_types_{H5T_CSET_ASCII};
};

/// The value of an object's attribute, if there is one of that name and it is a single number.
[[nodiscard]] std::optional<double> read_real(hid_t object, const char* name);

/// Removes an attribute, and returns whether there was one.
bool remove_attribute(hid_t location, const std::string& path, const std::string& name);

}  // namespace cistern::h5
