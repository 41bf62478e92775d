/// \file
/// The caller's memory, as the end of every way to read.
#pragma once

#include "base/layout/view.hpp"
#include "read/dataset.hpp"

namespace cistern::reader {

/// What becomes of the stored elements.
struct Delivery {
    enum class Form : std::uint8_t {
        converted,  ///< To `wanted`.
        stored,     ///< They stay as they are.
        examined,   ///< See `make_examiner`.
    };

    Form form = Form::stored;
    Wanted wanted = {};
    std::atomic<std::size_t>* longest_text = nullptr;

    /// Empty if the stored bytes are to be delivered.
    [[nodiscard]] Converter converter_for(const Dataset& dataset) const;
};

/// Several threads may deliver different parts at once.
class Target {
public:
    /// The elements of `box` go to `view` of `base`: through `convert`, which is the delivery's for
    /// the dataset. A box of one axis may go to a view of several, in C order.
    Target(Box box, std::byte* base, layout::View view, Delivery delivery = {},
           Converter convert = {});

    [[nodiscard]] const Delivery& delivery() const noexcept { return delivery_; }
    /// The same memory, for elements of another stored type.
    [[nodiscard]] Target with(Converter convert) const;

    [[nodiscard]] const Box& box() const noexcept { return box_; }
    [[nodiscard]] std::byte* base() const noexcept { return base_; }

    /// The place of a part of the box, if stored bytes may be put there as they are.
    [[nodiscard]] std::optional<layout::View> verbatim(const Box& part) const;

    /// Delivers a part of the box, whose stored elements are `view` of `stored`.
    void put(const Box& part, const std::byte* stored, const layout::View& view) const;

    /// Delivers one stored element to all of a part of the box.
    void fill(const Box& part, std::span<const std::byte> element) const;

    /// The target for reading a `part` of the box out of another dataset, whose box `from` stands
    /// for this one's box `to`. Nothing unless their shapes differ only by axes of extent 1.
    [[nodiscard]] std::optional<Target> moved(const Box& part, const Box& to,
                                              const Box& from) const;

private:
    [[nodiscard]] bool is_flattened() const noexcept { return view_.shape != box_.shape; }
    void transfer(const std::byte* stored, const layout::View& from, const layout::View& to) const;

    Box box_;
    std::byte* base_;
    layout::View view_;
    Delivery delivery_;
    Converter convert_;
    bool exceeds_cache_;
};

}  // namespace cistern::reader
