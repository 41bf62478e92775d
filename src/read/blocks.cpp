#include "read/blocks.hpp"

#include "base/layout/view.hpp"
#include "format/decode/walk.hpp"
#include "read/mappings.hpp"
#include "read/series/subfiles.hpp"

#include <algorithm>

namespace cistern::reader {
namespace {

std::vector<Box> stored_chunks(const Dataset& dataset) {
    std::vector<Box> found;
    static_cast<void>(dataset.check_record());
    for_each_stored(dataset.file(), dataset.stored(),
                    [&](const Box& box, FileRange /*bytes*/) { found.push_back(box); });
    return found;
}

/// Whether the gaps of `source` read as those of `dataset`, whose elements it holds one for one.
bool has_same_gaps(const Dataset& dataset, const Dataset& source) {
    return !points_to_heap(dataset.stored_type()) &&
           are_alike(dataset.stored_type(), source.stored_type()) &&
           dataset.fill_value() == source.fill_value();
}

void add_mapped(const Dataset& dataset, const Mapping& mapping, const Dataset& source,
                std::vector<Box>& found) {
    const Selection selection = mapping.selection_in(source);
    const Box& from = selection.bounds();
    const Box& to = mapping.target.bounds();
    if (from.shape != to.shape || !has_same_gaps(dataset, source)) {
        found.push_back(to);
        return;
    }
    for (const Box& region : stored_regions(source)) {
        if (std::optional<Box> part = layout::intersect(region, from)) {
            for (std::size_t axis = 0; axis < to.shape.size(); ++axis) {
                part->offset[axis] += to.offset[axis] - from.offset[axis];
            }
            found.push_back(std::move(*part));
        }
    }
}

std::vector<Box> mapped_regions(const Dataset& dataset) {
    const Mappings& mappings = dataset.mappings();
    const auto is_within = [&](const Mapping& each) {
        return layout::fits(each.target.bounds(), dataset.shape());
    };
    if (dataset.shape().empty() || !mappings.are_disjoint() ||
        !std::ranges::all_of(mappings.all(), is_within)) {
        return {dataset.whole()};
    }
    std::vector<Box> found;
    for (const Mapping& mapping : mappings.all()) {
        // A subfile's parts have no gaps, and there may be thousands to open.
        if (!mapping.target.is_box() || series::is_subfile_name(mapping.file)) {
            found.push_back(mapping.target.bounds());
        } else {
            with_source(dataset.file(), mapping, [&](const Dataset& source) {
                add_mapped(dataset, mapping, source, found);
            });
        }
    }
    return found;
}

}  // namespace

std::vector<Box> stored_regions(const Dataset& dataset) {
    std::vector<Box> found;
    if (dataset.shape().elements() == 0) {
        return found;
    }
    if (dataset.layout<decode::Chunked>() != nullptr) {
        found = stored_chunks(dataset);
    } else if (dataset.layout<decode::Virtual>() != nullptr) {
        found = mapped_regions(dataset);
    } else if (dataset.stored_bytes() > 0) {
        found = {dataset.whole()};
    }
    if (!std::ranges::is_sorted(found, std::ranges::lexicographical_compare, &Box::offset)) {
        std::ranges::sort(found, std::ranges::lexicographical_compare, &Box::offset);
    }
    return found;
}

}  // namespace cistern::reader
