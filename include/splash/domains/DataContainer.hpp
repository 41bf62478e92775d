/// \file
/// The result of reading a domain.
#pragma once

#include <splash/domains/DomainData.hpp>

#include <array>
#include <map>
#include <memory>
#include <vector>

namespace splash {

/// Owns its entries, and outlives the collector.
class DataContainer {
public:
    DataContainer() = default;
    DataContainer(const DataContainer&) = delete;
    DataContainer& operator=(const DataContainer&) = delete;
    virtual ~DataContainer() = default;

    /// Takes over the entry. \throws DCException if it, or its buffer, is NULL; it then stays the
    /// caller's.
    void add(DomainData* entry);

    size_t getNumSubdomains() { return entries_.size(); }
    size_t getNumElements();

    /// The bounding box of the entries' domains.
    Dimensions getOffset() const { return bounds_.getOffset(); }
    Dimensions getSize() const { return bounds_.getSize(); }
    Dimensions getBack() const { return bounds_.getBack(); }

    /// In the order of `add`. \throws DCException if there is no such entry.
    DomainData* getIndex(size_t index);

    /// By its place in the grid that the entries' offsets form.
    /// \throws DCException if there is no such entry.
    DomainData* get(size_t x) { return get(x, 0, 0); }
    DomainData* get(size_t x, size_t y) { return get(x, y, 0); }
    DomainData* get(size_t x, size_t y, size_t z);

    /// The address of an element, counting through all entries; NULL if there is none.
    void* getElement(size_t index);

private:
    std::vector<std::unique_ptr<DomainData>> entries_;
    Domain bounds_;
    std::array<std::vector<hsize_t>, DSP_DIM_MAX> grid_lines_;  ///< Distinct offsets, ascending.
    std::map<std::array<hsize_t, DSP_DIM_MAX>, DomainData*> by_offset_;
};

}  // namespace splash
