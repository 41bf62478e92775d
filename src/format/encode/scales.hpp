/// \file
/// The attributes that tie datasets to their dimension scales, as HDF5's Dimension Scale
/// Specification has them. They are made at each encoding, since they hold addresses.
#pragma once

#include "format/encode/global_heap.hpp"
#include "format/model.hpp"

#include <unordered_map>

namespace cistern::format {

/// Those addresses go both ways, so they are learnt in a pass that only counts bytes.
class Scales {
public:
    /// Takes note of a dataset that is a scale or has some, and ignores any other.
    /// \throws UsageError for a scale that is missing or is none, or not one for each axis.
    void add(const Model& model, const Object& object);

    [[nodiscard]] bool empty() const noexcept { return entries_.empty(); }

    /// Records where an object's header lies.
    void set_address(const Object& object, std::uint64_t address);

    /// Makes the attributes from the addresses that are recorded so far.
    /// \throws UsageError if an object has an attribute of one of their names.
    void make_attributes(GlobalHeap& heap);

    [[nodiscard]] std::span<const Attribute> attributes_of(const Object& object) const;

private:
    struct Use {
        std::size_t entry;
        std::uint32_t axis;
    };
    struct Entry {
        const Object* object;
        std::uint64_t address = 0;
        std::vector<Use> scales = {};  ///< Of this dataset.
        std::vector<Use> users = {};   ///< Of this scale.
        std::vector<Attribute> attributes = {};
    };

    std::size_t entry_for(const Object& object);
    [[nodiscard]] Attribute dimension_list(const Entry& entry, GlobalHeap& heap) const;
    [[nodiscard]] Attribute reference_list(const Entry& entry) const;

    std::vector<Entry> entries_;
    std::unordered_map<const Object*, std::size_t> positions_;
};

}  // namespace cistern::format
