#include "conventions/openpmd/records_writing.hpp"

#include "base/byte_order.hpp"
#include "base/cast.hpp"
#include "base/type_node.hpp"

#include <cmath>
#include <limits>

namespace cistern::openpmd {
namespace {

using conventions::checked;
using conventions::child;

Quantity length(double unit_si) { return {.dimension = {.length = 1}, .unit_si = unit_si}; }

/// The standard's record of identifiers, which are of the type `uint64`.
constexpr std::string_view id_record = "id";

void check_id_type(const Type& type) {
    if (!is_number(native_of(type))) {
        throw UsageError(
            concat("expected numbers that openPMD's uint64 can hold, received ", type));
    }
}

/// Such options that ids are converted exactly, or refused.
DatasetOptions for_ids(const Payload& data, DatasetOptions options) {
    const Type& wanted = type_of<std::uint64_t>();
    if (!data.error) {
        check_id_type(data.buffer.type);
    }
    if (options.store_as.value_or(wanted) != wanted) {
        throw UsageError(
            concat("store_as: expected uint64 for openPMD's id, received ", *options.store_as));
    }
    options.store_as = wanted;
    return options;
}

Value as_id(const Value& value) {
    check_id_type(value.type);
    if (value.bytes.size() != value.type.size()) {
        throw UsageError(concat("expected a single value, received the shape ", value.shape));
    }
    Value id = to_value(std::uint64_t{0});
    make_cast(native_of(value.type), id.type)(to_native(value.type, value.bytes).data(),
                                              id.bytes.data(), 1);
    return id;
}

/// Rounded up where needed, so that `begin + extent` does not fall short of `end`.
double extent(const Interval& interval) {
    const double difference = interval.end - interval.begin;
    return interval.begin + difference < interval.end
               ? std::nextafter(difference, std::numeric_limits<double>::infinity())
               : difference;
}

/// As in `x, y, z`.
std::string axes_of(const Region& region) {
    std::string axes;
    for (const Interval& interval : region) {
        axes += (axes.empty() ? "" : ", ") + interval.axis;
    }
    return axes;
}

void check_region(const Region& region) {
    if (region.empty()) {
        throw UsageError("a patch has no axes");
    }
    for (const Interval& interval : region) {
        check_word(interval.axis);
        if (std::ranges::count(region, interval.axis, &Interval::axis) > 1) {
            throw UsageError(concat("a patch names the axis ", interval.axis, " twice"));
        }
        if (!std::isfinite(interval.end - interval.begin) || interval.end < interval.begin) {
            throw UsageError(concat("expected a finite, ascending interval along ", interval.axis,
                                    ", received ", interval.begin, " to ", interval.end));
        }
    }
}

void check_patches(const std::vector<Patch>& patches, std::uint64_t count) {
    std::uint64_t covered = 0;
    for (const Patch& patch : patches) {
        check_region(patch.region);
        if (axes_of(patch.region) != axes_of(patches.front().region)) {
            throw UsageError(concat("expected a patch with the axes ",
                                    axes_of(patches.front().region), ", received ",
                                    axes_of(patch.region)));
        }
        covered += patch.count;
    }
    if (covered != count) {
        throw UsageError(concat("expected patches of ", count, " particles, received ", covered));
    }
}

/// Collective. Clears the group, and checks that all ranks name the same axes, or the columns would
/// not pair up.
void begin_patches(Writer& writer, const std::string& path, const std::vector<Patch>& patches) {
    const std::string axes = patches.empty() ? "" : axes_of(patches.front().region);
    // Of 32 bits, so that the tally's sum cannot overflow.
    const auto digest = static_cast<std::uint32_t>(std::hash<std::string>{}(axes));
    const std::uint64_t largest =
        conventions::tally_and_clear(writer, path, patches.empty() ? 0 : digest).largest;
    if (!patches.empty() && digest != largest) {
        writer.reject(concat("write ", quote(path), ": another rank's axes are not ", axes));
    }
}

template <class Get>
void put_column(Writer& writer, const std::string& path, std::string_view name,
                const Quantity& quantity, const std::vector<Patch>& patches, Get get) {
    std::vector<std::remove_cvref_t<std::invoke_result_t<Get&, const Patch&>>> column;
    column.reserve(patches.size());
    for (const Patch& patch : patches) {
        column.push_back(std::invoke(get, patch));
    }
    writer.put(describe_component(writer, path, name, quantity).component, std::move(column));
}

}  // namespace

Species::Species(Writer& writer, std::string_view name, std::uint64_t count, double length_unit_si)
    : writer_(&writer),
      path_(child(particles_group, name)),
      count_(count),
      length_unit_si_(length_unit_si) {
    checked(writer, path_, [&] { check_word(name); });
    rows_ = writer.tally(path_, count);
}

void Species::put(std::string_view name, Payload data, const Quantity& quantity,
                  const DatasetOptions& options) {
    const std::string path = describe_component(*writer_, path_, name, quantity).component;
    checked(*writer_, path, [&] {
        const DatasetOptions chosen = name == id_record ? for_ids(data, options) : options;
        writer_->put(path, std::move(data), placed({rows_.total}, {rows_.before}, {count_}),
                     chosen);
    });
}

void Species::put_position(std::string_view axis, Payload data, const DatasetOptions& options) {
    const Type type = data.buffer.type;
    const Value zero{type, {}, std::vector<std::byte>(type.size())};
    put(child("position", axis), std::move(data), length(length_unit_si_), options);
    put_constant(child("positionOffset", axis), zero, length(length_unit_si_));
}

void Species::put_constant(std::string_view name, const Value& value, const Quantity& quantity) {
    const std::string path = describe_component(*writer_, path_, name, quantity).component;
    checked(*writer_, path, [&] {
        set_constant(*writer_, path, name == id_record ? as_id(value) : value, {rows_.total});
    });
}

void Species::write_patches(const std::vector<Patch>& patches) {
    const std::string path = child(path_, "particlePatches");
    checked(*writer_, path, [&] { check_patches(patches, count_); });
    begin_patches(*writer_, path, patches);

    if (!patches.empty()) {
        put_column(*writer_, path, "numParticles", {}, patches, &Patch::count);
        put_column(*writer_, path, "numParticlesOffset", {}, patches,
                   [next = rows_.before](const Patch& patch) mutable {
                       return std::exchange(next, next + patch.count);
                   });
        const Quantity unit = length(length_unit_si_);
        const Region& axes = patches.front().region;
        for (std::size_t index = 0; index < axes.size(); ++index) {
            put_column(*writer_, path, child("offset", axes[index].axis), unit, patches,
                       [index](const Patch& patch) { return patch.region[index].begin; });
            put_column(*writer_, path, child("extent", axes[index].axis), unit, patches,
                       [index](const Patch& patch) { return extent(patch.region[index]); });
        }
    }
    writer_->flush();
}

}  // namespace cistern::openpmd
