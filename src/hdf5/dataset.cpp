#include "hdf5/dataset.hpp"

#include "base/type_node.hpp"
#include "hdf5/native.hpp"
#include "hdf5/properties.hpp"
#include "hdf5/space.hpp"
#include "hdf5/types.hpp"

#include <cerrno>
#include <system_error>

namespace cistern::h5 {
namespace {

constexpr std::string_view inspect_dataset = "inspect the dataset";

/// Open MPI reports a refused write as a short one, and leaves the reason only in `errno`.
[[noreturn]] void fail_to_write(int code, std::string_view name) {
    Cause cause = take_cause();
    if (cause.code == ErrorCode::io &&
        (code == ENOSPC || code == EDQUOT || code == EFBIG || code == EIO)) {
        cause.text += ": " + std::generic_category().message(code);
    }
    fail(cause, "write", name);
}

}  // namespace

Datatype stored_type(hid_t dataset, std::string_view name) {
    return Datatype(check(H5Dget_type(dataset), inspect_dataset, name));
}

Space stored_space(hid_t dataset, std::string_view name) {
    return Space(check(H5Dget_space(dataset), inspect_dataset, name));
}

bool has_storage(hid_t dataset) { return H5Dget_storage_size(dataset) > 0; }

Allocation allocation_of(hid_t dataset, std::string_view name) {
    const Properties creation(check(H5Dget_create_plist(dataset), inspect_dataset, name));
    const H5D_layout_t layout = H5Pget_layout(creation);
    H5D_alloc_time_t time = H5D_ALLOC_TIME_DEFAULT;
    check(H5Pget_alloc_time(creation, &time), inspect_dataset, name);
    unsigned edges = 0;
    if (layout == H5D_CHUNKED && H5Pget_nfilters(creation) > 0) {
        check(H5Pget_chunk_opts(creation, &edges), inspect_dataset, name);
    }
    return {layout == H5D_CONTIGUOUS || layout == H5D_CHUNKED, H5Pget_external_count(creation) > 0,
            time == H5D_ALLOC_TIME_EARLY, (edges & H5D_CHUNK_DONT_FILTER_PARTIAL_CHUNKS) != 0};
}

std::vector<std::byte> fill_value(hid_t dataset, hid_t type, std::string_view name) {
    const Properties creation(check(H5Dget_create_plist(dataset), inspect_dataset, name));
    H5D_fill_value_t status = H5D_FILL_VALUE_DEFAULT;
    check(H5Pfill_value_defined(creation, &status), inspect_dataset, name);
    std::vector<std::byte> value(size_of(type));
    if (status == H5D_FILL_VALUE_USER_DEFINED) {
        check(H5Pget_fill_value(creation, type, value.data()), inspect_dataset, name);
    }
    return value;
}

void set_fill(hid_t creation, hid_t type, std::span<const std::byte> fill) {
    if (!fill.empty()) {
        check(H5Pset_fill_value(creation, type, fill.data()), "set the fill value");
    }
}

std::string path_of(hid_t dataset) {
    std::string path(
        static_cast<std::size_t>(check(H5Iget_name(dataset, nullptr, 0), inspect_dataset)), '\0');
    check(H5Iget_name(dataset, path.data(), path.size() + 1), inspect_dataset);
    return path;
}

bool are_equal_types(hid_t left, hid_t right) { return H5Tequal(left, right) > 0; }

bool have_same_bytes(hid_t stored, hid_t type) {
    if (H5Tget_class(stored) == H5T_STRING) {
        return H5Tget_strpad(stored) == H5Tget_strpad(type);
    }
    return are_equal_types(stored, type);
}

Properties transfer_properties(bool collective) {
    Properties transfer = make_properties(H5P_DATASET_XFER);
    if (collective) {
        check(H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE), "ask for collective transfers");
    }
    return transfer;
}

void write_box(hid_t dataset, hid_t type, const Box& box, const void* bytes, std::string_view name,
               hid_t transfer) {
    const Space in_file = stored_space(dataset, name);
    select(in_file, box);
    // With the same axes in memory, HDF5 maps chunks by arithmetic and not element by element.
    const Space in_memory = make_space(box.shape);
    errno = 0;
    if (H5Dwrite(dataset, type, in_memory, in_file, transfer, bytes) < 0) {
        fail_to_write(errno, name);
    }
}

void write_nothing(hid_t dataset, hid_t type, std::string_view name, hid_t transfer) {
    const Space nothing = stored_space(dataset, name);
    check(H5Sselect_none(nothing), "select nothing in", name);
    const std::byte unused{};
    check(H5Dwrite(dataset, type, nothing, nothing, transfer, &unused), "write", name);
}

void write_chunk(hid_t dataset, const Shape& offset, const std::vector<std::byte>& bytes,
                 std::string_view name) {
    check(H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, to_extents(offset).data(), bytes.size(),
                         bytes.data()),
          "write a chunk of", name);
}

}  // namespace cistern::h5
