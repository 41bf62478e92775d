#include "hdf5/elsewhere.hpp"

#include "base/limits.hpp"
#include "hdf5/link_table.hpp"
#include "hdf5/space.hpp"

namespace cistern::h5 {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view find_sources = "find the dataset's sources";

/// The text that `get(buffer, size)` gives, in HDF5's way: without a buffer it tells the length.
template <class Get>
std::string text_from(const Get& get) {
    std::string text(static_cast<std::size_t>(check(get(nullptr, 0), find_sources)), '\0');
    check(get(text.data(), text.size() + 1), find_sources);
    return text;
}

/// Replaces `%%` by `%`, and `%b` by the number of a block.
std::string expand(std::string_view pattern, std::uint64_t block) {
    std::string name;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
        const bool is_escape = pattern[at] == '%';
        at += is_escape ? 1U : 0U;
        const bool is_number = is_escape && pattern.substr(at, 1) == "b";
        name += is_number ? std::to_string(block) : std::string(pattern.substr(at, 1));
    }
    return name;
}

/// A selection of evenly spaced blocks, which goes on without end along one axis.
struct Unlimited {
    std::size_t axis;
    std::uint64_t start;
    std::uint64_t stride;
    std::uint64_t block;
};

std::optional<Unlimited> unlimited_part(hid_t space) {
    if (H5Sget_select_type(space) != H5S_SEL_HYPERSLABS || H5Sis_regular_hyperslab(space) <= 0) {
        return std::nullopt;
    }
    Extents start{};
    Extents stride{};
    Extents count{};
    Extents block{};
    check(H5Sget_regular_hyperslab(space, start.data(), stride.data(), count.data(), block.data()),
          find_sources);
    for (std::size_t axis = 0; axis < count.size(); ++axis) {
        if (count[axis] == H5S_UNLIMITED || block[axis] == H5S_UNLIMITED) {
            return Unlimited{axis, start[axis], std::max<std::uint64_t>(stride[axis], 1),
                             block[axis]};
        }
    }
    return std::nullopt;
}

std::uint64_t selected_count(hid_t space) {
    return static_cast<std::uint64_t>(check(H5Sget_select_npoints(space), find_sources));
}

/// \pre The selection is limited, and not empty.
Box bounds_of(hid_t space) {
    Extents first{};
    Extents last{};
    check(H5Sget_select_bounds(space, first.data(), last.data()), find_sources);
    const auto axes =
        static_cast<std::size_t>(check(H5Sget_simple_extent_ndims(space), find_sources));
    Box box{std::span(first).first(axes), std::span(last).first(axes)};
    for (std::size_t axis = 0; axis < axes; ++axis) {
        box.shape[axis] += 1 - box.offset[axis];
    }
    return box;
}

void add_unlimited(const std::string& file, const std::string& dataset, const Unlimited& part,
                   const Shape& shape, std::vector<Mapping>& mappings) {
    Box target{Shape::filled(shape.size(), 0), shape};
    const bool is_pattern = expand(file + dataset, 0) != expand(file + dataset, 1);
    if (!is_pattern) {
        mappings.push_back({expand(file, 0), expand(dataset, 0), target});
        return;
    }
    const std::uint64_t end = shape[part.axis];
    for (std::uint64_t block = 0, at = part.start; at < end; ++block, at += part.stride) {
        target.offset[part.axis] = at;
        target.shape[part.axis] = std::min(part.block, end - at);
        mappings.push_back({expand(file, block), expand(dataset, block), target});
    }
}

}  // namespace

std::vector<Mapping> mappings_of(hid_t creation, const Shape& shape) {
    std::size_t count = 0;
    check(H5Pget_virtual_count(creation, &count), find_sources);
    std::vector<Mapping> mappings;
    for (std::size_t index = 0; index < count; ++index) {
        const std::string file = text_from([&](char* text, std::size_t size) {
            return H5Pget_virtual_filename(creation, index, text, size);
        });
        const std::string dataset = text_from([&](char* text, std::size_t size) {
            return H5Pget_virtual_dsetname(creation, index, text, size);
        });
        const Space target(check(H5Pget_virtual_vspace(creation, index), find_sources));
        if (const std::optional<Unlimited> part = unlimited_part(target)) {
            add_unlimited(file, dataset, *part, shape, mappings);
            continue;
        }
        const bool fills_all = H5Sget_select_type(target) == H5S_SEL_ALL;
        const std::uint64_t elements = fills_all ? shape.elements() : selected_count(target);
        if (elements == 0) {
            continue;
        }
        Mapping mapping{expand(file, 0), expand(dataset, 0),
                        fills_all ? Box{Shape::filled(shape.size(), 0), shape} : bounds_of(target)};
        const Space source(check(H5Pget_virtual_srcspace(creation, index), find_sources));
        if (H5Sget_select_type(source) != H5S_SEL_ALL) {
            mapping.source = bounds_of(source);
        }
        mapping.is_plain = mapping.target.shape.elements() == elements &&
                           (!mapping.source || mapping.source->shape.elements() == elements);
        mappings.push_back(std::move(mapping));
    }
    return mappings;
}

std::vector<RawFile> raw_files_of(hid_t dataset, std::uint64_t bytes) {
    const Properties creation = creation_of(dataset);
    const auto count = static_cast<unsigned>(check(H5Pget_external_count(creation), find_sources));
    if (count == 0) {
        return {};
    }
    const Properties access(check(H5Dget_access_plist(dataset), find_sources));
    const fs::path prefix = text_from(
        [&](char* text, std::size_t size) { return H5Pget_efile_prefix(access, text, size); });
    std::vector<RawFile> files;
    for (unsigned index = 0; index < count && bytes > 0; ++index) {
        std::array<char, limits::name_bytes + 1> name{};
        off_t offset = 0;
        hsize_t size = 0;
        check(H5Pget_external(creation, index, name.size() - 1, name.data(), &offset, &size),
              find_sources);
        const std::uint64_t used = std::min<std::uint64_t>(size, bytes);
        files.push_back(
            {name.data(), prefix / name.data(), static_cast<std::uint64_t>(offset) + used});
        bytes -= used;
    }
    return files;
}

}  // namespace cistern::h5
