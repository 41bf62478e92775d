#include "write/plan/source.hpp"

#include "base/layout/buffer.hpp"
#include "write/precision/conversion.hpp"

namespace cistern::plan {

using layout::View;

SourceBlock::SourceBlock(Payload payload, View memory, Box box)
    : payload_(std::move(payload)),
      memory_(std::move(memory)),
      box_(std::move(box)),
      padding_(padding_of(given_type())) {
    if (is_folded() && memory_.is_dense()) {
        const std::uint64_t start_bytes = memory_.start_bytes;
        memory_ = View::dense(box_.shape, memory_.element_bytes);
        memory_.start_bytes = start_bytes;
    }
}

SourceBlock SourceBlock::packed(const Type& type, const std::byte* elements, Box box) {
    const View memory = View::dense(box.shape, type.size());
    return {{{type, elements, memory.shape.elements(), 0}, nullptr}, memory, std::move(box)};
}

const std::byte* SourceBlock::address_of(const Box& part) const {
    return layout::at(payload_.buffer.data, memory_.part(part, box_.offset).start_bytes);
}

const Type& SourceBlock::type() const noexcept {
    return conversion_ ? conversion_->stored_type() : given_type();
}

void SourceBlock::convert_by(std::shared_ptr<const precision::Conversion> conversion) {
    conversion->check(payload_.buffer.data, memory_, payload_.buffer.type);
    conversion_ = std::move(conversion);
    padding_.clear();  // The conversion sees to that.
}

void SourceBlock::transfer(const View& from, std::byte* to, const View& view) const {
    if (conversion_) {
        conversion_->apply(payload_.buffer.data, from, to, view, payload_.buffer.type);
    } else if (!is_native(payload_.buffer.type)) {
        layout::for_each_native_piece(payload_.buffer.type, payload_.buffer.data, from,
                                      [&](const Box& piece, const std::byte* native) {
                                          layout::copy(native,
                                                       View::dense(piece.shape, view.element_bytes),
                                                       to, view.part(piece));
                                      });
    } else {
        layout::copy(payload_.buffer.data, from, to, view);
    }
}

std::optional<std::span<const std::byte>> SourceBlock::run(const Box& part) const {
    if (conversion_ || is_folded() || !padding_.empty() || !is_native(payload_.buffer.type)) {
        return std::nullopt;
    }
    const View view = memory_.part(part, box_.offset);
    if (!view.is_dense()) {
        return std::nullopt;
    }
    return std::span(layout::at(payload_.buffer.data, view.start_bytes), view.run_bytes());
}

void SourceBlock::copy(const Box& part, std::byte* to, const View& view) const {
    if (view.is_dense()) {
        pack(part, to + view.start_bytes);
    } else if (padding_.empty() && !is_folded()) {
        transfer(memory_.part(part, box_.offset), to, view);
    } else {
        std::vector<std::byte> packed(part.shape.elements() * type().size());
        pack(part, packed.data());
        layout::copy(packed.data(), View::dense(part.shape, type().size()), to, view);
    }
}

void SourceBlock::pack(const Box& part, std::byte* to) const {
    const std::size_t element_bytes = type().size();
    if (is_folded()) {
        std::byte* next = to;
        for (const Box& box : layout::boxes_of_range(memory_.shape, part.offset[0] - box_.offset[0],
                                                     part.shape[0])) {
            transfer(memory_.part(box), next, View::dense(box.shape, element_bytes));
            next += box.shape.elements() * element_bytes;
        }
    } else {
        transfer(memory_.part(part, box_.offset), to, View::dense(part.shape, element_bytes));
    }
    clear_padding(padding_, element_bytes, to, part.shape.elements());
}

SourceBlock SourceBlock::widened(const Type& wider) const {
    std::vector<std::byte> bytes(box_.shape.elements() * wider.size());
    View slots = View::dense(memory_.shape, wider.size());
    slots.element_bytes = type().size();
    layout::copy(payload_.buffer.data, memory_, bytes.data(), slots);
    return {detail::own(wider, std::move(bytes)), View::dense(box_.shape, wider.size()), box_};
}

}  // namespace cistern::plan
