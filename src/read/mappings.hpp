/// \file
/// The mappings of a virtual dataset, arranged for finding those that a box needs.
#pragma once

#include "base/layout/box_list.hpp"
#include "hdf5/elsewhere.hpp"

namespace cistern::reader {

class Mappings {
public:
    /// For a dataset with this many `axes`.
    Mappings(std::vector<h5::Mapping> mappings, std::size_t axes);
    Mappings(const Mappings&) = delete;
    Mappings& operator=(const Mappings&) = delete;
    ~Mappings() = default;

    [[nodiscard]] const std::vector<h5::Mapping>& all() const noexcept { return mappings_; }

    /// Whether no element has two sources.
    [[nodiscard]] bool are_disjoint() const noexcept { return are_disjoint_; }

    /// Those whose targets share an element with `box`, in the file's order.
    [[nodiscard]] std::vector<const h5::Mapping*> meeting(const Box& box) const;

private:
    std::vector<h5::Mapping> mappings_;
    layout::BoxList targets_;
    std::optional<layout::BoxIndex> index_;  ///< Not for a scalar.
    bool are_disjoint_ = true;
};

}  // namespace cistern::reader
