#include "read/through_hdf5.hpp"

#include "base/layout/chunk_grid.hpp"
#include "base/limits.hpp"
#include "base/message.hpp"
#include "hdf5/filters.hpp"
#include "hdf5/space.hpp"
#include "read/memory.hpp"
#include "read/rows.hpp"

#include <cistern/error.hpp>

namespace cistern::reader {
namespace {

/// Variable-length elements point to much more than their own size.
constexpr std::uint64_t hdf5_slab_bytes = 1 * MiB;

std::string remedy(int filter_id) {
    return filter_id < H5Z_FILTER_RESERVED
               ? "install an HDF5 that was built with it"
               : "install its HDF5 plugin (conda-forge's hdf5plugin has the common ones) and name "
                 "the plugin's directory in HDF5_PLUGIN_PATH";
}

void check_filters(const Dataset& dataset) {
    for (const FilterInfo& filter : dataset.filters()) {
        if (H5Zfilter_avail(filter.id) <= 0) {
            throw MissingFilterError(concat("the filter ", quote(filter.name), " (id ", filter.id,
                                            ") is not available: ", remedy(filter.id)));
        }
    }
}

void read_box(const Dataset& dataset, hid_t file_space, const Box& box, const Target& target) {
    const h5::Space space = h5::make_space(box.shape);
    h5::select(file_space, box);
    StoredElements elements(dataset.stored_type(), space, box.shape.elements());
    h5::check(H5Dread(dataset.id(), dataset.stored_type(), space, file_space, H5P_DEFAULT,
                      elements.data()),
              "read the data");
    target.put(box, elements.data(), layout::View::dense(box.shape, dataset.element_bytes()));
}

}  // namespace

void read_through_hdf5(const Dataset& dataset, const Target& target) {
    h5::register_filters();  // Also for the sources of a virtual dataset.
    const h5::Space space(h5::check(H5Dget_space(dataset.id()), "inspect the dataset"));
    const Box& box = target.box();
    if (dataset.storage().pipeline.empty()) {
        const Shape slab = layout::slab_shape(box.shape, hdf5_slab_bytes / dataset.element_bytes());
        for_each_slab(box, slab, [&](const Box& part) { read_box(dataset, space, part, target); });
        return;
    }
    try {
        // A chunk at a time, so that none is decoded twice.
        for_each_tile(box, dataset.storage().chunk, [&](const Box& part, const Shape& /*origin*/) {
            read_box(dataset, space, part, target);
        });
    } catch (const IoError&) {
        throw;
    } catch (const Error&) {
        // Only now, since chunks that skipped a missing filter are readable.
        check_filters(dataset);
        throw;
    }
}

}  // namespace cistern::reader
