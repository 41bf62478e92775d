#include "write/engine/direct/foreign.hpp"

#include "base/codec/pipeline.hpp"
#include "base/message.hpp"
#include "hdf5/dataset.hpp"

#include <cistern/error.hpp>

namespace cistern::engine::direct {

void check_writable_as_bytes(hid_t dataset, hid_t type, const Update& update) {
    const auto refuse = [&](const char* reason, const char* or_else = ", or use the mpio engine") {
        throw UsageError(concat("dataset ", quote(update.name),
                                ": the direct engine cannot write into ", reason,
                                "; replace the dataset", or_else));
    };
    for (const Filter& filter : update.storage.pipeline) {
        if (!codec::is_supported({filter})) {
            throw MissingFilterError(concat(
                "dataset ", quote(update.name), ": the direct engine cannot write with the filter ",
                quote(codec::filter_name(filter.id)), " (", filter.id, ")"));
        }
    }
    const h5::Allocation allocation = h5::allocation_of(dataset, update.name);
    if (!allocation.is_contiguous_or_chunked || allocation.is_external) {
        refuse("compact, virtual or external storage", "");
    }
    if (allocation.has_unfiltered_edges) {
        refuse("a dataset whose edge chunks are unfiltered");
    }
    if (!h5::have_same_bytes(h5::stored_type(dataset, update.name), type)) {
        refuse("elements of another byte order or layout");
    }
    if (!update.storage.fill.empty() && !update.is_chunked() && !h5::has_storage(dataset)) {
        refuse("a contiguous dataset that has a fill value and no storage yet");
    }
}

bool allocate_if_missing(hid_t dataset, const Update& update) {
    if (h5::has_storage(dataset)) {
        return false;
    }
    const std::size_t axes = update.storage.shape.size();
    const Box first{Shape::filled(axes, 0), Shape::filled(axes, 1)};
    const std::vector<std::byte> zero(update.type.size());
    h5::write_box(dataset, h5::stored_type(dataset, update.name), first, zero.data(), update.name);
    return true;
}

}  // namespace cistern::engine::direct
