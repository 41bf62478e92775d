#include "read/mappings.hpp"

#include <algorithm>
#include <numeric>

namespace cistern::reader {

Mappings::Mappings(std::vector<h5::Mapping> mappings, std::size_t axes)
    : mappings_(std::move(mappings)), targets_(axes) {
    std::erase_if(mappings_, [&](const h5::Mapping& mapping) {
        return mapping.target.shape.size() != axes || mapping.target.shape.elements() == 0;
    });
    if (axes == 0 || mappings_.empty()) {
        are_disjoint_ = mappings_.size() <= 1;
        return;
    }
    for (const h5::Mapping& mapping : mappings_) {
        targets_.push_back(0, mapping.target.offset, mapping.target.shape);
    }
    index_.emplace(targets_);
    are_disjoint_ = std::ranges::all_of(
        mappings_, [&](const h5::Mapping& mapping) { return meeting(mapping.target).size() == 1; });
}

std::vector<const h5::Mapping*> Mappings::meeting(const Box& box) const {
    std::vector<std::size_t> numbers;
    if (box.shape.empty()) {
        numbers.resize(mappings_.size());
        std::iota(numbers.begin(), numbers.end(), std::size_t{0});
    } else if (index_ && box.shape.elements() > 0) {
        index_->find(box.offset, box.shape, numbers);
    }
    std::vector<const h5::Mapping*> found(numbers.size());
    std::ranges::transform(numbers, found.begin(), [&](std::size_t at) { return &mappings_[at]; });
    return found;
}

}  // namespace cistern::reader
