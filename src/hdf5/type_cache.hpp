/// \file
/// HDF5 types, made once for many objects.
#pragma once

#include "hdf5/types.hpp"

#include <algorithm>
#include <vector>

namespace cistern::h5 {

class TypeCache {
public:
    explicit TypeCache(H5T_cset_t encoding = H5T_CSET_UTF8) noexcept : encoding_(encoding) {}

    /// As `to_hdf5`. Valid until the next call.
    hid_t operator[](const Type& type) {
        const auto known = std::ranges::find(entries_, type, &Entry::type);
        if (known != entries_.end()) {
            return known->handle;
        }
        if (entries_.size() == capacity) {
            entries_.clear();
        }
        entries_.push_back({type, to_hdf5(type, encoding_)});
        return entries_.back().handle;
    }

private:
    /// Every length of string is a type of its own.
    static constexpr std::size_t capacity = 64;

    struct Entry {
        Type type;
        Datatype handle;
    };

    H5T_cset_t encoding_;
    std::vector<Entry> entries_;
};

}  // namespace cistern::h5
