#include "write/engine/direct/foreign.hpp"

#include "base/codec/pipeline.hpp"
#include "base/message.hpp"
#include "hdf5/dataset.hpp"

#include <cistern/error.hpp>

namespace cistern::engine::direct {

void check_writable_as_bytes(hid_t dataset, hid_t type, const Step& step) {
    const auto refuse = [&](const char* reason, const char* or_else = ", or use the mpio engine") {
        throw UsageError(concat("dataset ", quote(step.name),
                                ": the direct engine cannot write into ", reason,
                                "; replace the dataset", or_else));
    };
    for (const Filter& filter : step.storage.pipeline) {
        if (!codec::is_supported({filter})) {
            throw MissingFilterError(concat(
                "dataset ", quote(step.name), ": the direct engine cannot write with the filter ",
                quote(codec::filter_name(filter.id)), " (", filter.id, ")"));
        }
    }
    const h5::Allocation allocation = h5::allocation_of(dataset, step.name);
    if (!allocation.is_contiguous_or_chunked || allocation.is_external) {
        refuse("compact, virtual or external storage", "");
    }
    if (allocation.has_unfiltered_edges) {
        refuse("a dataset whose edge chunks are unfiltered");
    }
    if (!h5::have_same_bytes(h5::stored_type(dataset, step.name), type)) {
        refuse("elements of another byte order or layout");
    }
    if (!step.storage.fill.empty() && !step.is_chunked() && !h5::has_storage(dataset)) {
        refuse("a contiguous dataset that has a fill value and no storage yet");
    }
}

bool allocate_if_missing(hid_t dataset, const Step& step) {
    if (h5::has_storage(dataset)) {
        return false;
    }
    const std::size_t axes = step.storage.shape.size();
    const Box first{Shape::filled(axes, 0), Shape::filled(axes, 1)};
    const std::vector<std::byte> zero(step.type.size());
    h5::write_box(dataset, h5::stored_type(dataset, step.name), first, zero.data(), step.name);
    return true;
}

}  // namespace cistern::engine::direct
