/// \file
/// A block in the caller's memory, addressed by its place in the dataset.
#pragma once

#include "base/layout/view.hpp"
#include "base/type_node.hpp"

#include <cistern/data.hpp>

namespace cistern::precision {
class Conversion;
}

namespace cistern::plan {

class SourceBlock {
public:
    /// `memory` has the axes of `box`, or any number of them if the block is flattened.
    SourceBlock(Payload payload, layout::View memory, Box box);

    /// Elements in C order, which the caller keeps alive.
    [[nodiscard]] static SourceBlock packed(const Type& type, const std::byte* elements, Box box);

    [[nodiscard]] const Box& box() const noexcept { return box_; }
    [[nodiscard]] const layout::View& memory() const noexcept { return memory_; }
    /// Whether the box has one axis, and the memory several.
    [[nodiscard]] bool is_folded() const noexcept {
        return memory_.shape.size() != box_.shape.size();
    }
    /// Of a part's first element. \pre The block is not folded.
    [[nodiscard]] const std::byte* address_of(const Box& part) const;

    /// Of the elements that this block hands out, and of those in the caller's memory.
    [[nodiscard]] const Type& type() const noexcept;
    [[nodiscard]] const Type& given_type() const noexcept {
        return native_of(payload_.buffer.type);
    }

    /// From now on, hands out converted elements. All of them are checked here, so that no later
    /// call fails. \throws UsageError for a value that does not fit.
    void convert_by(std::shared_ptr<const precision::Conversion> conversion);

    /// The bytes of a part of the block, if they are unbroken and fit to be stored as they are.
    [[nodiscard]] std::optional<std::span<const std::byte>> run(const Box& part) const;

    /// Copies a part into `to`, as seen through `view`, with its padding zeroed.
    void copy(const Box& part, std::byte* to, const layout::View& view) const;

    /// The same, into `to` in C order.
    void pack(const Box& part, std::byte* to) const;

    /// Gives the block another place, as in a dataset that holds only a part of the whole.
    void move_to(Shape offset) noexcept { box_.offset = std::move(offset); }

    /// A copy whose strings are padded to the length of `wider`.
    [[nodiscard]] SourceBlock widened(const Type& wider) const;

private:
    void transfer(const layout::View& from, std::byte* to, const layout::View& view) const;

    Payload payload_;
    layout::View memory_;
    Box box_;
    std::vector<ByteRange> padding_;
    std::shared_ptr<const precision::Conversion> conversion_;
};

}  // namespace cistern::plan
