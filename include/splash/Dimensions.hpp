/// \file
/// Extents and positions in three dimensions.
#pragma once

#include <splash/sdc_defines.hpp>

#include <hdf5.h>
#include <stdint.h>

#include <string>
#include <utility>

namespace splash {

/// The numbers x, y and z, of which x varies fastest in memory. Arithmetic wraps. An object is
/// exactly its three numbers, so its address serves as a buffer for `ColTypeDim`.
class Dimensions {
public:
    constexpr Dimensions() noexcept : values_{1, 1, 1} {}
    constexpr Dimensions(hsize_t x, hsize_t y, hsize_t z) noexcept : values_{x, y, z} {}

    /// Unchecked.
    hsize_t& operator[](hsize_t axis) { return values_[axis]; }
    const hsize_t& operator[](hsize_t axis) const { return values_[axis]; }

    Dimensions operator+(const Dimensions& other) const {
        return {values_[0] + other[0], values_[1] + other[1], values_[2] + other[2]};
    }
    Dimensions operator-(const Dimensions& other) const {
        return {values_[0] - other[0], values_[1] - other[1], values_[2] - other[2]};
    }
    Dimensions operator*(const Dimensions& other) const {
        return {values_[0] * other[0], values_[1] * other[1], values_[2] * other[2]};
    }
    Dimensions operator/(const Dimensions& other) const {
        return {values_[0] / other[0], values_[1] / other[1], values_[2] / other[2]};
    }
    Dimensions operator+=(const Dimensions& other) { return *this = *this + other; }
    Dimensions operator-=(const Dimensions& other) { return *this = *this - other; }

    bool operator==(const Dimensions& other) const {
        return values_[0] == other[0] && values_[1] == other[1] && values_[2] == other[2];
    }
    bool operator!=(const Dimensions& other) const { return !(*this == other); }

    /// As in `(1,2,3)`.
    std::string toString() const {
        std::string text = "(";
        for (const hsize_t value : values_) {
            text += std::to_string(value) + ',';
        }
        text.back() = ')';
        return text;
    }

    hsize_t* getPointer() { return values_; }
    const hsize_t* getPointer() const { return values_; }

    /// The bytes of an object.
    static size_t getSize() { return DSP_DIM_MAX * sizeof(hsize_t); }

    /// The product of the three numbers.
    size_t getScalarSize() const { return values_[0] * values_[1] * values_[2]; }

    void set(hsize_t x, hsize_t y, hsize_t z) { *this = Dimensions(x, y, z); }
    void set(Dimensions other) { *this = other; }

    /// The number of axes, without those of extent 1 at the end.
    uint32_t getDims() const {
        if (values_[2] != 1) {
            return 3;
        }
        return values_[1] != 1 ? 2 : 1;
    }

    /// Reverses the first 2 or 3 numbers. Any other `ndims` changes nothing.
    void swapDims(uint32_t ndims) {
        if (ndims == 2 || ndims == 3) {
            std::swap(values_[0], values_[ndims - 1]);
        }
    }

private:
    hsize_t values_[DSP_DIM_MAX];  // NOLINT(*-avoid-c-arrays)
};

}  // namespace splash
