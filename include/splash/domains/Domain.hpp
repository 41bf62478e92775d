/// \file
/// A box of cells.
#pragma once

#include <splash/Dimensions.hpp>

namespace splash {

class Domain {
public:
    constexpr Domain() noexcept : offset(0, 0, 0) {}
    constexpr Domain(Dimensions first, Dimensions extents) noexcept
        : offset(first), size(extents) {}

    Dimensions& getSize() { return size; }
    const Dimensions getSize() const { return size; }
    Dimensions& getOffset() { return offset; }
    const Dimensions getOffset() const { return offset; }

    /// The last cell inside.
    Dimensions getBack() const { return offset + size - Dimensions(1, 1, 1); }

    uint32_t getDims() const { return size.getDims(); }

    bool operator==(const Domain& other) const {
        return offset == other.offset && size == other.size;
    }
    bool operator!=(const Domain& other) const { return !(*this == other); }

    std::string toString() const {
        return "(offset: " + offset.toString() + ", size: " + size.toString() + ")";
    }

    /// Whether the two share a cell. An empty domain meets nothing.
    static bool testIntersection(const Domain& left, const Domain& right);

protected:
    Dimensions offset;
    Dimensions size;
};

}  // namespace splash
