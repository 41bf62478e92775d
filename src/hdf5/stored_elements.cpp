#include "hdf5/stored_elements.hpp"

namespace cistern::h5 {

StoredElements::StoredElements(hid_t type, hid_t space, std::size_t count)
    : type_(type), space_(space), bytes_(count * H5Tget_size(type)) {}

StoredElements::~StoredElements() {
    if (!bytes_.empty() && points_elsewhere(type_)) {
#if H5_VERSION_GE(1, 12, 0)
        H5Treclaim(type_, space_, H5P_DEFAULT, bytes_.data());
#else
        H5Dvlen_reclaim(type_, space_, H5P_DEFAULT, bytes_.data());
#endif
    }
}

bool points_elsewhere(hid_t type) {
    const H5T_class_t kind = H5Tget_class(type);
    if (kind == H5T_ARRAY) {
        return points_elsewhere(Datatype(H5Tget_super(type)));
    }
    for (int index = 0; kind == H5T_COMPOUND && index < H5Tget_nmembers(type); ++index) {
        if (points_elsewhere(Datatype(H5Tget_member_type(type, static_cast<unsigned>(index))))) {
            return true;
        }
    }
    return kind == H5T_VLEN || kind == H5T_REFERENCE ||
           (kind == H5T_STRING && H5Tis_variable_str(type) > 0);
}

}  // namespace cistern::h5
