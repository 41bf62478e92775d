#include "base/message.hpp"

#include <cistern/error.hpp>
#include <cistern/shape.hpp>

#include <algorithm>
#include <ostream>

namespace cistern {
namespace {

/// For a shape whose first extents are too large. Apart, so that `elements` needs no stack frame.
[[gnu::cold, gnu::noinline]] void expect_a_zero(const Shape& shape) {
    if (std::ranges::find(shape, 0U) == shape.end()) {
        throw UsageError(concat("the shape ", shape, " has more than 2^63 - 1 elements"));
    }
}

}  // namespace

Shape Shape::filled(std::size_t axes, std::uint64_t value) {
    Shape shape;
    if (axes > shape.few_.size()) {
        shape.many_.assign(axes, value);
        return shape;
    }
    shape.few_size_ = static_cast<std::uint8_t>(axes);
    for (std::size_t axis = 0; axis < shape.few_.size(); ++axis) {
        shape.few_[axis] = axis < axes ? value : 0;
    }
    return shape;
}

void Shape::push_back(std::uint64_t value) {
    if (size() < few_.size()) {
        few_[few_size_++] = value;
        return;
    }
    if (many_.empty()) {
        many_.assign(few_.begin(), few_.end());
        few_ = {};
        few_size_ = 0;
    }
    many_.push_back(value);
}

std::uint64_t Shape::elements() const {
    std::int64_t product = 1;
    for (const std::uint64_t extent : *this) {
        if (__builtin_mul_overflow(product, extent, &product)) {
            expect_a_zero(*this);
            return 0;
        }
    }
    return static_cast<std::uint64_t>(product);
}

void Shape::validate(const char* what) const {
    if (size() > max_axes) {
        throw UsageError(concat(what, ": expected at most ", max_axes, " axes, received ", size()));
    }
    if (negative_) {
        const auto number = std::ranges::find_if(
            *this, [](std::uint64_t value) { return static_cast<std::int64_t>(value) < 0; });
        throw UsageError(concat(what, ": expected no negative number, received ",
                                number == end() ? -1 : static_cast<std::int64_t>(*number)));
    }
}

std::string to_string(const Shape& shape) {
    std::string text = "[";
    for (const std::uint64_t extent : shape) {
        text += text.size() > 1 ? ", " : "";
        text += std::to_string(extent);
    }
    return text + "]";
}

std::string to_string(const Box& box) {
    return to_string(box.shape) + " at " + to_string(box.offset);
}

std::ostream& operator<<(std::ostream& out, const Shape& shape) { return out << to_string(shape); }

std::ostream& operator<<(std::ostream& out, const Box& box) { return out << to_string(box); }

}  // namespace cistern
