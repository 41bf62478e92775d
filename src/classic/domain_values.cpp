/// \file
/// `Domain`, `DomainData` and `DataContainer`.

#include "base/limits.hpp"
#include "base/message.hpp"
#include "classic/domains.hpp"

#include <algorithm>
#include <array>

void cistern::classic::DomainBuffer::allocate(splash::DomainData& entry) {
    const std::uint64_t count = to_shape(entry.elements).elements();
    if (count > limits::dataset_bytes / std::max<std::size_t>(entry.datatypeSize, 1)) {
        throw UsageError("there is no room for a buffer of size " + entry.elements.toString());
    }
    if (entry.data == nullptr) {
        entry.data = new std::uint8_t[count * entry.datatypeSize];
    }
}

namespace splash {

bool Domain::testIntersection(const Domain& left, const Domain& right) {
    // Only differences are taken, because an offset plus a size may wrap around.
    for (hsize_t axis = 0; axis < DSP_DIM_MAX; ++axis) {
        const hsize_t start = std::max(left.offset[axis], right.offset[axis]);
        if (start - left.offset[axis] >= left.size[axis] ||
            start - right.offset[axis] >= right.size[axis]) {
            return false;
        }
    }
    return true;
}

DomainData::DomainData(const Domain& domain, Dimensions extents, size_t typeSize,
                       DCDataType dataType)
    : Domain(domain), elements(extents), datatype(dataType), datatypeSize(typeSize) {
    cistern::classic::guarded([&] { cistern::classic::DomainBuffer::allocate(*this); });
}

DomainData::~DomainData() {
    freeData();
    delete loadingReference;
}

void DomainData::freeData() { delete[] std::exchange(data, nullptr); }

std::string DomainData::getFormatString() {
    constexpr std::array formats{"", "%f", "%f", "%d", "%ld", "%u", "%lu"};
    if (datatype == DCDT_UNKNOWN) {
        throw DCException("there is no format for elements of an unknown type");
    }
    return formats.at(datatype);
}

void DomainData::setLoadingReference(int dataClass, hid_t handle, int32_t id, const char* name,
                                     Dimensions dstBuffer, Dimensions dstOffset, Dimensions srcSize,
                                     Dimensions srcOffset) {
    if (name == nullptr) {
        throw DCException("setLoadingReference: expected a name, received NULL");
    }
    delete std::exchange(loadingReference, new DomainH5Ref{dataClass, handle, id, name, dstBuffer,
                                                           dstOffset, srcSize, srcOffset});
}

void DataContainer::add(DomainData* entry) {
    if (entry == nullptr || entry->getData() == nullptr) {
        throw DCException("DataContainer::add: expected an entry with a buffer");
    }
    const Dimensions start = entry->getOffset();
    const Domain before = entries_.empty() ? *entry : bounds_;
    for (hsize_t axis = 0; axis < DSP_DIM_MAX; ++axis) {
        const hsize_t end = std::max(before.getOffset()[axis] + before.getSize()[axis],
                                     start[axis] + entry->getSize()[axis]);
        bounds_.getOffset()[axis] = std::min(before.getOffset()[axis], start[axis]);
        bounds_.getSize()[axis] = end - bounds_.getOffset()[axis];

        std::vector<hsize_t>& lines = grid_lines_[axis];
        const auto line = std::ranges::lower_bound(lines, start[axis]);
        if (line == lines.end() || *line != start[axis]) {
            lines.insert(line, start[axis]);
        }
    }
    by_offset_.try_emplace({start[0], start[1], start[2]}, entry);
    entries_.emplace_back(entry);
}

size_t DataContainer::getNumElements() {
    size_t count = 0;
    for (const auto& entry : entries_) {
        count += entry->getElements().getScalarSize();
    }
    return count;
}

DomainData* DataContainer::getIndex(size_t index) {
    if (index >= entries_.size()) {
        throw DCException(cistern::concat("there is no entry ", index, " among ", entries_.size()));
    }
    return entries_[index].get();
}

DomainData* DataContainer::get(size_t x, size_t y, size_t z) {
    if (x < grid_lines_[0].size() && y < grid_lines_[1].size() && z < grid_lines_[2].size()) {
        const auto found =
            by_offset_.find({grid_lines_[0][x], grid_lines_[1][y], grid_lines_[2][z]});
        if (found != by_offset_.end()) {
            return found->second;
        }
    }
    throw DCException("there is no entry at " + Dimensions(x, y, z).toString());
}

void* DataContainer::getElement(size_t index) {
    for (const auto& entry : entries_) {
        const size_t count = entry->getElements().getScalarSize();
        if (index < count) {
            auto* const data = static_cast<std::byte*>(entry->getData());
            return data != nullptr ? data + index * entry->getTypeSize() : nullptr;
        }
        index -= count;
    }
    return nullptr;
}

}  // namespace splash
