#include "base/limits.hpp"
#include "base/path.hpp"
#include "conventions/openpmd/records_writing.hpp"

#include <algorithm>
#include <numeric>

namespace cistern::openpmd {
namespace {

using conventions::attribute_or;
using conventions::child;
using conventions::has_attribute;

std::string group_named_by(const Reader& reader, std::string_view attribute,
                           std::string_view fallback) {
    return std::ranges::binary_search(reader.file_attributes(), attribute)
               ? normal_path(reader.file_attribute<std::string>(attribute))
               : std::string(fallback);
}

std::string species_path(const Reader& reader, std::string_view species) {
    return normal_path(child(group_named_by(reader, "particlesPath", particles_group), species));
}

/// The shape of some component below `group`. Those of particle patches count only among their own.
Shape shape_below(const Reader& reader, const std::string& group) {
    const auto belongs = [prefix = group + '/'](std::string_view path) {
        return path.starts_with(prefix) &&
               !path.substr(prefix.size()).starts_with("particlePatches/");
    };
    for (const std::string& path : reader.datasets()) {
        if (belongs(path)) {
            return reader.info(path).shape;
        }
    }
    for (const std::string& path : reader.groups()) {
        if (belongs(path) && has_attribute(reader, path, "shape")) {
            return reader.attribute<std::vector<std::uint64_t>>(path, "shape");
        }
    }
    return {};
}

/// The patches of one species.
class Patches {
public:
    Patches(Reader reader, std::string_view species)
        : reader_(std::move(reader)), species_(species) {}

    [[nodiscard]] bool exist() const {
        return reader_.contains(child(species_path(reader_, species_), "particlePatches"));
    }

    /// The length of the species' records.
    [[nodiscard]] std::uint64_t particle_count(const Region& region) const {
        const std::string axis = region.empty() ? any_axis() : region.front().axis;
        return component(child("position", axis)).shape().elements();
    }

    /// The rows of the patches that overlap `region`, ascending, with neighbours merged.
    [[nodiscard]] std::vector<Box> rows_in(const Region& region, std::uint64_t particles) const {
        const auto counts = component("particlePatches/numParticles").read<std::uint64_t>();
        const auto starts = column<std::uint64_t>("numParticlesOffset", counts.size());
        std::vector<bool> apart(counts.size());
        for (const Interval& interval : region) {
            const std::vector<double> offsets = lengths("offset", interval.axis, counts.size());
            const std::vector<double> extents = lengths("extent", interval.axis, counts.size());
            for (std::size_t patch = 0; patch < counts.size(); ++patch) {
                apart[patch] = apart[patch] || interval.end <= interval.begin ||
                               interval.end <= offsets[patch] ||
                               offsets[patch] + extents[patch] <= interval.begin;
            }
        }
        std::vector<Box> rows;
        for (const std::size_t patch : in_row_order(starts, counts, particles)) {
            if (apart[patch]) {
                continue;
            }
            if (!rows.empty() && rows.back().offset[0] + rows.back().shape[0] == starts[patch]) {
                rows.back().shape[0] += counts[patch];
            } else {
                rows.push_back({{starts[patch]}, {counts[patch]}});
            }
        }
        return rows;
    }

private:
    /// The patches that have rows. \throws FormatError unless they hold each row exactly once.
    [[nodiscard]] std::vector<std::size_t> in_row_order(const std::vector<std::uint64_t>& starts,
                                                        const std::vector<std::uint64_t>& counts,
                                                        std::uint64_t particles) const {
        std::vector<std::size_t> order(counts.size());
        std::iota(order.begin(), order.end(), std::size_t{0});
        std::erase_if(order, [&](std::size_t patch) { return counts[patch] == 0; });
        std::ranges::sort(order, {}, [&](std::size_t patch) { return starts[patch]; });
        const auto refuse = [&](const auto&... problem) {
            throw FormatError(concat("read ", quote(species_), ": ", problem...));
        };
        std::uint64_t end = 0;
        for (const std::size_t patch : order) {
            if (starts[patch] > end && end < particles) {
                break;
            }
            if (starts[patch] != end || counts[patch] > particles - end) {
                refuse("the patch of the rows ", Box{{starts[patch]}, {counts[patch]}},
                       " overlaps another or leaves the ", particles, " particles");
            }
            end += counts[patch];
        }
        if (end != particles) {
            refuse("no patch has row ", end, " of the ", particles, " particles");
        }
        return order;
    }

    /// Lists the whole iteration, which is too dear for every rank of a restart to do.
    [[nodiscard]] std::string any_axis() const {
        const std::string prefix = child(species_path(reader_, species_), "position/");
        for (const auto& paths : {reader_.datasets(), reader_.groups()}) {
            const auto first = std::ranges::lower_bound(paths, prefix);
            if (first != paths.end() && first->starts_with(prefix)) {
                return first->substr(prefix.size());
            }
        }
        throw NotFoundError(concat("there is no species ", quote(species_), " with positions"));
    }

    [[nodiscard]] Component component(std::string_view name) const {
        return Component::of_species(reader_, species_, name);
    }

    template <class T>
    [[nodiscard]] std::vector<T> column(const std::string& name, std::size_t patches) const {
        const Component found = component(child("particlePatches", name));
        if (found.shape() != Shape{patches}) {
            throw FormatError(concat("read ", quote(found.path()), ": expected ", patches,
                                     " patches, received ", found.shape()));
        }
        return found.read<T>();
    }

    [[nodiscard]] double unit_si(std::string_view name) const {
        return attribute_or(reader_, component(name).path(), "unitSI", 1.0);
    }

    /// In the unit of the positions.
    [[nodiscard]] std::vector<double> lengths(std::string_view record, std::string_view axis,
                                              std::size_t patches) const {
        const std::string name = child(record, axis);
        const double scale =
            unit_si(child("particlePatches", name)) / unit_si(child("position", axis));
        std::vector<double> values = column<double>(name, patches);
        for (double& value : values) {
            value *= scale;
        }
        return values;
    }

    Reader reader_;
    std::string species_;
};

}  // namespace

Component::Component(Reader reader, const std::string& parent, std::string_view name, bool is_mesh)
    : reader_(std::move(reader)) {
    const Paths paths(parent, name);
    record_ = normal_path(paths.record);
    path_ = normal_path(paths.component);
    try {
        shape_ = reader_.info(path_).shape;
    } catch (const NotFoundError&) {
        constant_ = reader_.contains(path_) && has_attribute(reader_, path_, "value");
        if (!constant_) {
            throw;
        }
        if (has_attribute(reader_, path_, "shape")) {
            shape_ = reader_.attribute<std::vector<std::uint64_t>>(path_, "shape");
        } else if (is_mesh) {
            shape_ = shape_below(reader_, record_);
        } else {
            const bool is_of_patches = name.starts_with("particlePatches/");
            shape_ =
                shape_below(reader_, is_of_patches ? child(parent, "particlePatches") : parent);
        }
    }
}

Component Component::of_mesh(const Reader& reader, std::string_view name) {
    return {reader, group_named_by(reader, "meshesPath", meshes_group), name, true};
}

Component Component::of_species(const Reader& reader, std::string_view species,
                                std::string_view name) {
    return {reader, species_path(reader, species), name, false};
}

Quantity Component::quantity() const {
    const auto powers = reader_.attribute<std::vector<double>>(record_, "unitDimension");
    if (powers.size() != base_quantities.size()) {
        throw FormatError(concat("read ", quote(record_), ": expected ", base_quantities.size(),
                                 " powers in unitDimension, received ", powers.size()));
    }
    Quantity quantity{.unit_si = reader_.attribute<double>(path_, "unitSI"),
                      .time_offset = attribute_or(reader_, record_, "timeOffset", 0.0)};
    for (std::size_t base = 0; base < powers.size(); ++base) {
        quantity.dimension.*base_quantities.at(base) = powers[base];
    }
    return quantity;
}

std::size_t Component::count(const Box& box, std::size_t element_bytes) const {
    conventions::check_box(path_, box, shape_);
    const std::uint64_t elements = box.shape.elements();
    if (elements > limits::dataset_bytes / element_bytes) {
        throw IoError(concat("read ", quote(path_), ": ", box.shape, " does not fit in memory"));
    }
    return elements;
}

std::vector<Box> rows_near(const Reader& reader, std::string_view species, const Region& region) {
    const Patches patches(reader, species);
    const std::uint64_t particles = patches.particle_count(region);
    if (!patches.exist()) {
        return particles == 0 ? std::vector<Box>{} : std::vector{Box{{0}, {particles}}};
    }
    return patches.rows_in(region, particles);
}

}  // namespace cistern::openpmd
