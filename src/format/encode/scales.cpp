#include "format/encode/scales.hpp"

#include "base/message.hpp"
#include "format/encode/datatype.hpp"

#include <cistern/error.hpp>

#include <iomanip>

namespace cistern::format {
namespace {

Attribute list_attribute(const char* name, const Type& type, const Bytes& elements) {
    const std::span<const std::byte> bytes = elements.from(0);
    return {name, {type, {bytes.size() / type.size()}, {bytes.begin(), bytes.end()}}};
}

}  // namespace

Dataset netcdf_dimension(std::uint64_t length) {
    return {.type = type_of<float>(),
            .storage = {{length}, {}, {}},
            .scale_name = concat("This is a netCDF dimension but not a netCDF variable.",
                                 std::setw(10), length)};
}

std::size_t Scales::entry_for(const Object& object) {
    const auto [position, is_new] = positions_.try_emplace(&object, entries_.size());
    if (is_new) {
        entries_.push_back({&object});
    }
    return position->second;
}

void Scales::add(const Model& model, const Object& object) {
    const Dataset& dataset = *object.dataset();
    if (!dataset.scale_name.empty()) {
        entry_for(object);
    }
    if (dataset.scales.empty()) {
        return;
    }
    if (!dataset.scale_name.empty()) {
        throw UsageError("a dimension scale cannot have scales");
    }
    if (dataset.scales.size() != dataset.storage.shape.size()) {
        throw UsageError(concat("dimension scales: expected ", dataset.storage.shape.size(),
                                ", received ", dataset.scales.size()));
    }
    for (std::uint32_t axis = 0; axis < dataset.scales.size(); ++axis) {
        const std::string& path = dataset.scales[axis];
        if (path.empty()) {
            continue;
        }
        const Object* const scale = model.find(path);
        if (scale == nullptr || scale->dataset() == nullptr ||
            scale->dataset()->scale_name.empty()) {
            throw UsageError(concat("there is no dimension scale ", quote(path)));
        }
        const std::size_t user = entry_for(object);
        const std::size_t used = entry_for(*scale);
        entries_[user].scales.push_back({used, axis});
        entries_[used].users.push_back({user, axis});
    }
}

void Scales::set_address(const Object& object, std::uint64_t address) {
    if (const auto position = positions_.find(&object); position != positions_.end()) {
        entries_[position->second].address = address;
    }
}

/// For each axis, a list in the heap with the address of its scale.
Attribute Scales::dimension_list(const Entry& entry, GlobalHeap& heap) const {
    Bytes lists;
    const auto skip_to = [&](std::size_t axis) {
        lists.zeros(axis * reference_list_type().size() - lists.size());
    };
    for (const Use& scale : entry.scales) {
        std::array<std::byte, 8> reference{};
        store(reference.data(), entries_[scale.entry].address, reference.size());
        skip_to(scale.axis);
        lists.u32(1);
        put_heap_id(lists, heap.add(reference));
    }
    skip_to(entry.object->dataset()->scales.size());
    return list_attribute("DIMENSION_LIST", reference_list_type(), lists);
}

/// The datasets that use a scale, each with the axis.
Attribute Scales::reference_list(const Entry& entry) const {
    static const Type type = Type::compound(
        16, {{"dataset", 0, reference_type()}, {"dimension", 8, type_of<std::int32_t>()}});
    Bytes users;
    for (const Use& user : entry.users) {
        users.u64(entries_[user.entry].address);
        users.append(std::as_bytes(std::span(&user.axis, 1)));
        users.zeros(4);
    }
    return list_attribute("REFERENCE_LIST", type, users);
}

void Scales::make_attributes(GlobalHeap& heap) {
    for (Entry& entry : entries_) {
        entry.attributes.clear();
        if (const std::string& name = entry.object->dataset()->scale_name; !name.empty()) {
            entry.attributes.push_back(c_string_attribute("CLASS", "DIMENSION_SCALE"));
            entry.attributes.push_back(c_string_attribute("NAME", name));
        }
        if (!entry.users.empty()) {
            entry.attributes.push_back(reference_list(entry));
        }
        if (!entry.scales.empty()) {
            entry.attributes.push_back(dimension_list(entry, heap));
        }
        for (const Attribute& attribute : entry.attributes) {
            if (entry.object->attributes.find(attribute.name) != nullptr) {
                throw UsageError(concat(quote(entry.object->path()), " has an attribute ",
                                        quote(attribute.name), ", which dimension scales need"));
            }
        }
    }
}

std::span<const Attribute> Scales::attributes_of(const Object& object) const {
    const auto position = positions_.find(&object);
    if (position == positions_.end()) {
        return {};
    }
    return entries_[position->second].attributes;
}

}  // namespace cistern::format
