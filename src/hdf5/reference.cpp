#include "hdf5/reference.hpp"

#include "base/limits.hpp"
#include "base/message.hpp"
#include "hdf5/naming.hpp"
#include "hdf5/properties.hpp"
#include "hdf5/space.hpp"

#include <cistern/error.hpp>

#include <optional>

namespace cistern::h5 {
namespace {

constexpr int longest_chain = 16;

using Reference = std::array<unsigned char, sizeof(hdset_reg_ref_t)>;  // The larger kind.

Space space_of(hid_t dataset) { return Space(check(H5Dget_space(dataset), "read a shape")); }

Region all_of(Dataset dataset) {
    const Space space = space_of(dataset);
    const Shape shape = shape_of(space);
    return {std::move(dataset), shape, Shape::filled(shape.size(), 0),
            Shape::filled(shape.size(), 1), H5Sget_simple_extent_type(space) == H5S_NULL};
}

/// Chunks are read whole and once, also where a transfer takes only some of their rows.
Properties with_chunk_cache() {
    Properties access = make_properties(H5P_DATASET_ACCESS);
    check(H5Pset_chunk_cache(access, H5D_CHUNK_CACHE_NSLOTS_DEFAULT, 4 * MiB, 1.0),
          "make a property list");
    return access;
}

/// Narrows a whole dataset to what `selection` selects.
void narrow(Region& region, hid_t selection, const std::string& path) {
    region.is_part = true;
    if (H5Sget_select_type(selection) == H5S_SEL_ALL) {
        return;
    }
    if (H5Sget_select_npoints(selection) == 0) {
        region.shape = Shape::filled(region.shape.size(), 0);
        return;
    }
    Extents start{};
    Extents stride{};
    Extents count{};
    Extents block{};
    bool is_lattice = H5Sis_regular_hyperslab(selection) > 0 &&
                      H5Sget_regular_hyperslab(selection, start.data(), stride.data(), count.data(),
                                               block.data()) >= 0;
    for (std::size_t axis = 0; is_lattice && axis < region.shape.size(); ++axis) {
        is_lattice = count[axis] == 1 || block[axis] == 1 || stride[axis] == block[axis];
        region.shape[axis] = count[axis] * block[axis];
        region.start[axis] = start[axis];
        region.stride[axis] = count[axis] > 1 && block[axis] == 1 ? stride[axis] : 1;
    }
    if (!is_lattice) {
        throw UnsupportedError(
            concat(quote(path), " refers to a region that is not evenly spaced"));
    }
}

/// What the region refers to, if it is one reference.
std::optional<Region> follow(const Region& region, const std::string& path) {
    const Datatype type(check(H5Dget_type(region.dataset), "read the type of", path));
    const bool is_region = H5Tequal(type, H5T_STD_REF_DSETREG) > 0;
    if (region.shape.elements() != 1 || (!is_region && H5Tequal(type, H5T_STD_REF_OBJ) <= 0)) {
        return std::nullopt;
    }
    Reference reference{};
    const Box only{Shape::filled(region.shape.size(), 0), region.shape};
    check(H5Dread(region.dataset, type, make_space({1}), region.select(only), H5P_DEFAULT,
                  reference.data()),
          "read", path);

    const H5R_type_t kind = is_region ? H5R_DATASET_REGION : H5R_OBJECT;
    Object object(check(H5Rdereference2(region.dataset, with_chunk_cache(), kind, reference.data()),
                        "follow the reference", path));
    if (H5Iget_type(object) != H5I_DATASET) {
        throw UnsupportedError(concat(quote(path), " does not refer to a dataset"));
    }
    Region target = all_of(Dataset(object.release()));
    if (is_region) {
        const Space selection(check(H5Rget_region(region.dataset, kind, reference.data()),
                                    "follow the reference", path));
        narrow(target, selection, path);
    }
    return target;
}

/// From version 1.12 on, HDF5 refuses to write any reference through MPI-IO, though one to an
/// object is only its address. Returns false, having done nothing, for any other kind of file.
bool write_through_mpi(hid_t dataset, const Reference& reference) {
    constexpr std::string_view action = "write a reference";
    const File file(check(H5Iget_file_id(dataset), action));
    if (H5Pget_driver(Properties(check(H5Fget_access_plist(file), action))) != H5FD_MPIO) {
        return false;
    }
    void* handle = nullptr;
    check(H5Fget_vfd_handle(file, H5P_DEFAULT, &handle), action);
    const haddr_t address = H5Dget_offset(dataset);
    if (address == HADDR_UNDEF ||
        MPI_File_write_at(*static_cast<MPI_File*>(handle), static_cast<MPI_Offset>(address),
                          reference.data(), sizeof(hobj_ref_t), MPI_BYTE,
                          MPI_STATUS_IGNORE) != MPI_SUCCESS) {
        throw IoError("cannot write a reference through MPI-IO");
    }
    return true;
}

Unnamed make_reference(hid_t target, H5R_type_t kind, hid_t type, hid_t selection) {
    constexpr std::string_view action = "create a reference";
    Reference reference{};
    check(H5Rcreate(reference.data(), target, ".", kind, selection), action);
    Unnamed dataset = keep_unnamed(
        check(H5Dcreate_anon(target, type, make_space({1}), H5P_DEFAULT, H5P_DEFAULT), action));
    if (kind != H5R_OBJECT || !write_through_mpi(dataset, reference)) {
        check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, reference.data()), action);
    }
    return dataset;
}

}  // namespace

Space Region::select(const Box& box) const {
    Space space = space_of(dataset);
    if (box.shape.elements() == 0) {
        check(H5Sselect_none(space), "select a region");
    } else if (!shape.empty()) {
        Extents first{};
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
            first[axis] = start[axis] + box.offset[axis] * stride[axis];
        }
        check(H5Sselect_hyperslab(space, H5S_SELECT_SET, first.data(), to_extents(stride).data(),
                                  to_extents(box.shape).data(), nullptr),
              "select a region");
    }
    return space;
}

Region open_region(hid_t file, const std::string& path) {
    expect_link(file, path, "dataset");
    Region region = all_of(
        Dataset(check(H5Dopen2(file, path.c_str(), with_chunk_cache()), "open the dataset", path)));
    for (int step = 0; step <= longest_chain; ++step) {
        std::optional<Region> target = follow(region, path);
        if (!target) {
            return region;
        }
        region = std::move(*target);
    }
    throw UnsupportedError(
        concat(quote(path), " leads through more than ", longest_chain, " references"));
}

Unnamed make_object_reference(const Region& target) {
    return make_reference(target.dataset, H5R_OBJECT, H5T_STD_REF_OBJ, H5I_INVALID_HID);
}

Unnamed make_region_reference(const Region& target) {
    return make_reference(target.dataset, H5R_DATASET_REGION, H5T_STD_REF_DSETREG,
                          target.select({Shape::filled(target.shape.size(), 0), target.shape}));
}

}  // namespace cistern::h5
