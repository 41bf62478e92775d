#include "classic/header.hpp"

#include "base/message.hpp"
#include "classic/attribute_copy.hpp"
#include "format/header.hpp"
#include "hdf5/file.hpp"
#include "hdf5/header.hpp"
#include "hdf5/space.hpp"

#include <cistern/error.hpp>

#include <splash/basetypes/basetypes.hpp>

namespace cistern::classic {
namespace {

format::Topology to_topology(const Dimensions& numbers) {
    return {numbers[0], numbers[1], numbers[2]};
}

h5::Attribute open_single(hid_t file, const std::string& path, const char* name) {
    h5::Attribute attribute = open_attribute(file, path, name);
    const Shape shape = h5::shape_of(h5::Space(h5::check(H5Aget_space(attribute), "read", name)));
    if (shape.elements() != 1) {
        throw FormatError(concat("the attribute ", quote(name), " of ", quote(path),
                                 ": expected one value, found the shape ", shape));
    }
    return attribute;
}

}  // namespace

void write_header(hid_t file, const Header& header) {
    std::vector<format::Attribute> attributes =
        format::splash_attributes(header.max_id, to_topology(header.mpi_size), header.compression);
    if (header.mpi_position) {
        attributes.push_back(
            format::topology_attribute(SDC_ATTR_MPI_POSITION, to_topology(*header.mpi_position)));
    }
    h5::add_header(file, attributes);
}

std::int32_t read_max_id(hid_t file) {
    return has_attribute(file, SDC_GROUP_HEADER, SDC_ATTR_MAX_ID)
               ? read_number(file, SDC_GROUP_HEADER, SDC_ATTR_MAX_ID)
               : highest_iteration(file);
}

std::vector<std::int32_t> iterations_in(hid_t file) {
    std::vector<std::int32_t> ids;
    for (const std::uint64_t id : h5::iterations_in(file)) {
        // The classic interface cannot name a group whose number is padded with zeros.
        if (std::in_range<std::int32_t>(id) && h5::has_link(file, h5::iteration_path(id))) {
            ids.push_back(static_cast<std::int32_t>(id));
        }
    }
    return ids;
}

std::int32_t highest_iteration(hid_t file) {
    const std::vector<std::int32_t> ids = iterations_in(file);
    return ids.empty() ? 0 : ids.back();
}

bool has_attribute(hid_t file, const std::string& path, const char* name) {
    return h5::has_link(file, path) &&
           h5::check(H5Aexists_by_name(file, path.c_str(), name, H5P_DEFAULT), "read", path) > 0;
}

std::int32_t read_number(hid_t file, const std::string& path, const char* name) {
    std::int32_t number = 0;
    h5::check(H5Aread(open_single(file, path, name), H5T_NATIVE_INT32, &number), "read", name);
    return number;
}

Dimensions read_dimensions(hid_t file, const std::string& path, const char* name) {
    const h5::Attribute attribute = open_single(file, path, name);
    const h5::Datatype stored(h5::check(H5Aget_type(attribute), "read", name));
    // HDF5 converts compounds by name, and passes over a missing member in silence.
    for (const char* member : {"x", "y", "z"}) {
        if (H5Tget_member_index(stored, member) < 0) {
            throw FormatError(concat("the attribute ", quote(name), " of ", quote(path),
                                     " has no member ", member));
        }
    }
    Dimensions numbers;
    h5::check(H5Aread(attribute, splash::ColTypeDim().getDataType(), &numbers), "read", name);
    return numbers;
}

}  // namespace cistern::classic
