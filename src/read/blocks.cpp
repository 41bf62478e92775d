#include "read/blocks.hpp"

#include "base/layout/chunk_grid.hpp"
#include "hdf5/dataset.hpp"
#include "hdf5/driver.hpp"
#include "hdf5/space.hpp"
#include "hdf5/stored_elements.hpp"
#include "read/series/subfiles.hpp"
#include "read/source_files.hpp"

#include <cistern/error.hpp>

#include <algorithm>

namespace cistern::reader {
namespace {

constexpr std::string_view action = "list the chunks";

/// For the indexes that Cistern does not read itself.
///
/// HDF5 1.10 cannot iterate over chunks. It finds one by position in logarithmic time, or the
/// n-th by walking over n. So this tries position after position, and asks for the next chunk by
/// number once a stretch without any has cost as much as that will.
class ChunkFinder {
public:
    explicit ChunkFinder(const Dataset& dataset)
        : dataset_(dataset),
          grid_(dataset.shape(), dataset.storage().chunk),
          space_(h5::check(H5Dget_space(dataset.id()), action)) {
        H5D_chunk_index_t index = H5D_CHUNK_IDX_BTREE;
        h5::check(H5Dget_chunk_index_type(dataset.id(), &index), action);
        // The other indexes are arrays with an entry for every position, in an order of their own.
        can_jump_ = index == H5D_CHUNK_IDX_BTREE || index == H5D_CHUNK_IDX_BT2;
    }

    [[nodiscard]] std::vector<Box> find() const {
        constexpr std::size_t steps_per_lookup = 64;
        hsize_t stored = 0;
        h5::check(H5Dget_num_chunks(dataset_.id(), space_, &stored), action);
        std::vector<Box> found;
        std::uint64_t misses = 0;
        const std::uint64_t end = grid_.count();
        for (std::uint64_t position = 0; position < end && found.size() < stored;) {
            Box box = grid_.box(position++);
            if (h5::locate_chunk(dataset_.id(), box.offset)) {
                found.push_back(std::move(box));
                misses = 0;
            } else if (can_jump_ && ++misses > found.size() / steps_per_lookup) {
                position = position_after(position - 1, found.size());
            }
        }
        return found;
    }

private:
    /// The position of the chunk with this `number`, which lies beyond `passed`.
    [[nodiscard]] std::uint64_t position_after(std::uint64_t passed, std::size_t number) const {
        h5::Extents offset{};
        h5::check(H5Dget_chunk_info(dataset_.id(), space_, number, offset.data(), nullptr, nullptr,
                                    nullptr),
                  action);
        std::uint64_t position = 0;
        for (std::size_t axis = 0; axis < grid_.chunk().size(); ++axis) {
            const std::uint64_t extent = grid_.chunk()[axis];
            position =
                position * ((dataset_.shape()[axis] - 1) / extent + 1) + offset[axis] / extent;
        }
        if (position <= passed) {
            throw FormatError("the index of the chunks is damaged");
        }
        return position;
    }

    const Dataset& dataset_;
    layout::ChunkGrid grid_;
    h5::Space space_;
    bool can_jump_ = false;
};

std::vector<Box> listed_chunks(const Dataset& dataset) {
    std::vector<Box> found;
    dataset.chunk_index().for_each([&](codec::ChunkOffset offset, const auto& /*location*/) {
        Box& box = found.emplace_back(Box{offset, dataset.storage().chunk});
        for (std::size_t axis = 0; axis < offset.size(); ++axis) {
            box.shape[axis] = std::min(box.shape[axis], dataset.shape()[axis] - offset[axis]);
        }
    });
    return found;
}

/// Whether the gaps of `source` read as those of `dataset`, whose elements it holds one for one.
bool has_same_gaps(const Dataset& dataset, const Dataset& source) {
    return !h5::points_elsewhere(dataset.stored_type()) &&
           h5::are_equal_types(dataset.stored_type(), source.stored_type()) &&
           dataset.fill_value() == source.fill_value();
}

void add_mapped(const Dataset& dataset, const h5::Mapping& mapping, const Dataset& source,
                SourceFiles& files, std::vector<Box>& found) {
    const Shape& shape = source.shape();
    const Box from = mapping.source.value_or(Box{Shape::filled(shape.size(), 0), shape});
    if (from.shape != mapping.target.shape || !layout::fits(from, shape) ||
        !has_same_gaps(dataset, source)) {
        found.push_back(mapping.target);
        return;
    }
    for (const Box& region : stored_regions(source, files)) {
        if (std::optional<Box> part = layout::intersect(region, from)) {
            for (std::size_t axis = 0; axis < shape.size(); ++axis) {
                part->offset[axis] += mapping.target.offset[axis] - from.offset[axis];
            }
            found.push_back(std::move(*part));
        }
    }
}

/// \pre The mappings are disjoint.
std::vector<Box> mapped_regions(const Dataset& dataset, SourceFiles& files) {
    std::vector<Box> found;
    for (const h5::Mapping& mapping : dataset.mappings().all()) {
        // A subfile's parts have no gaps, and there may be thousands to open.
        if (!mapping.is_plain || series::is_subfile_name(mapping.file)) {
            found.push_back(mapping.target);
        } else {
            files.use(dataset, mapping, [&](const OpenFile::Current& source) {
                add_mapped(dataset, mapping, source.dataset, files, found);
            });
        }
    }
    std::ranges::sort(found, std::ranges::lexicographical_compare, &Box::offset);
    return found;
}

}  // namespace

std::vector<Box> stored_regions(const Dataset& dataset, SourceFiles& files) {
    const Shape& shape = dataset.shape();
    if (shape.elements() == 0) {
        return {};
    }
    const Box whole{Shape::filled(shape.size(), 0), shape};
    if (dataset.route() == Dataset::Route::mappings) {
        const auto is_within = [&](const h5::Mapping& each) {
            return layout::fits(each.target, shape);
        };
        const bool is_patchwork = !shape.empty() && dataset.mappings().are_disjoint() &&
                                  std::ranges::all_of(dataset.mappings().all(), is_within);
        return is_patchwork ? mapped_regions(dataset, files) : std::vector{whole};
    }
    if (!dataset.storage().chunk.empty()) {
        return dataset.chunk_index().can_list() ? listed_chunks(dataset)
                                                : ChunkFinder(dataset).find();
    }
    H5D_space_status_t status = H5D_SPACE_STATUS_ALLOCATED;
    h5::check(H5Dget_space_status(dataset.id(), &status), "inspect the dataset");
    if (status == H5D_SPACE_STATUS_NOT_ALLOCATED) {
        return {};
    }
    return {whole};
}

}  // namespace cistern::reader
