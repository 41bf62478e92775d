#include "hdf5/linker.hpp"

#include "base/nearby.hpp"
#include "hdf5/dataset.hpp"
#include "hdf5/file.hpp"
#include "hdf5/properties.hpp"
#include "hdf5/space.hpp"
#include "hdf5/types.hpp"

#include <algorithm>

namespace cistern::h5 {
namespace {

constexpr std::string_view creating = "create";

Properties without_times(hid_t kind) {
    Properties creation = make_properties(kind);
    check(H5Pset_obj_track_times(creation, false), "set up a property list");
    return creation;
}

/// In the names of a virtual dataset's source, a single `%` starts a pattern.
std::string literally(std::string_view name) {
    std::string escaped;
    for (const char letter : name) {
        escaped.append(letter == '%' ? 2 : 1, letter);
    }
    return escaped;
}

}  // namespace

void add_utf8_parents(hid_t location, const std::string& path, hid_t naming) {
    const auto is_plain = [](unsigned char letter) { return letter < 0x80; };
    if (std::ranges::all_of(parent_path(path), is_plain)) {
        return;
    }
    const std::string parent(parent_path(path));
    if (!has_link(location, parent)) {
        add_utf8_parents(location, parent, naming);
        Group(check(H5Gcreate2(location, parent.c_str(), naming, without_times(H5P_GROUP_CREATE),
                               H5P_DEFAULT),
                    creating, parent))
            .close();
    }
}

Linker::Linker(hid_t group) : group_(group), naming_(make_properties(H5P_LINK_CREATE)) {
    check(H5Pset_create_intermediate_group(naming_, 1), "set up a property list");
    check(H5Pset_char_encoding(naming_, H5T_CSET_UTF8), "set up a property list");
}

hid_t Linker::naming_for(const std::string& path) const {
    add_utf8_parents(group_, path, naming_);
    return naming_;
}

void Linker::remove(const std::string& path) const {
    check(H5Ldelete(group_, path.c_str(), H5P_DEFAULT), "remove", path);
}

void Linker::add_group(const std::string& path) const {
    const Group group(check(H5Gcreate2(group_, path.c_str(), naming_for(path),
                                       without_times(H5P_GROUP_CREATE), H5P_DEFAULT),
                            creating, path));
}

void Linker::add_link(const std::string& path, const std::string& file,
                      const std::string& original) const {
    check(file.empty() ? H5Lcreate_soft(original.c_str(), group_, path.c_str(), naming_for(path),
                                        H5P_DEFAULT)
                       : H5Lcreate_external(file.c_str(), original.c_str(), group_, path.c_str(),
                                            naming_for(path), H5P_DEFAULT),
          creating, path);
}

void Linker::add_virtual(const std::string& path, const Type& type, const Storage& storage,
                         const std::string& file, const std::string& original) const {
    const Properties creation = without_times(H5P_DATASET_CREATE);
    const Space space = make_space(storage.shape);
    const Datatype stored = to_hdf5(type);
    check(H5Pset_virtual(creation, space, literally(file).c_str(), literally(original).c_str(),
                         space),
          creating, path);
    set_fill(creation, stored, storage.fill);
    Dataset(check(H5Dcreate2(group_, path.c_str(), stored, space, naming_for(path), creation,
                             H5P_DEFAULT),
                  creating, path))
        .close();
}

Dataset Linker::add_empty(const std::string& path, const Type& type, const Shape& shape) const {
    return Dataset(
        check(H5Dcreate2(group_, path.c_str(), to_hdf5(type), make_space(shape), naming_for(path),
                         without_times(H5P_DATASET_CREATE), H5P_DEFAULT),
              creating, path));
}

}  // namespace cistern::h5
