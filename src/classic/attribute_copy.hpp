/// \file
/// Attributes of any HDF5 type: storing one, and holding one in memory.
#pragma once

#include "hdf5/handle.hpp"

#include <cistern/shape.hpp>

#include <vector>

namespace cistern::classic {

/// A value in the caller's memory.
struct RawValue {
    hid_t type;
    hid_t space;
    const void* data;
};

/// Gives the object at `path`, which is a new group if there is none, an attribute in place of any
/// of that name. If that fails, the old one stays. Collective on an MPI-IO file.
void store_attribute(hid_t file, const std::string& path, const std::string& name,
                     const RawValue& value);

/// \throws NotFoundError
[[nodiscard]] h5::Attribute open_attribute(hid_t file, const std::string& path,
                                           const std::string& name);

/// An attribute's name and value, in this machine's byte order. It keeps no file open.
class AttributeCopy {
public:
    explicit AttributeCopy(hid_t attribute);
    AttributeCopy(const std::string& name, const RawValue& value);
    AttributeCopy(const AttributeCopy&) = delete;
    AttributeCopy& operator=(const AttributeCopy&) = delete;
    ~AttributeCopy();

    [[nodiscard]] const std::string& name() const noexcept { return name_; }
    [[nodiscard]] hid_t type() const noexcept { return type_; }
    [[nodiscard]] const Shape& shape() const noexcept { return shape_; }
    [[nodiscard]] std::size_t size_bytes() const noexcept { return bytes_.size(); }

    /// As `H5Aread`: it converts, and the caller frees any strings of variable length.
    void read(hid_t type, void* buffer) const;

    [[nodiscard]] RawValue value() const noexcept { return {type_, space_, bytes_.data()}; }

private:
    std::string name_;
    h5::Datatype type_;
    h5::Space space_;
    Shape shape_;
    bool has_pointers_;
    std::vector<std::byte> bytes_;
};

}  // namespace cistern::classic
