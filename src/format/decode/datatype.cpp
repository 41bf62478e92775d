#include "format/decode/datatype.hpp"

#include "format/encode/output.hpp"

namespace cistern::format::decode {
namespace {

using Class = Datatype::Class;

/// Reads one type, and through others of its kind those that it is made of.
class TypeReader {
public:
    TypeReader(Cursor& in, std::size_t depth) : in_(in), depth_(depth) {}

    Datatype read() && {
        constexpr std::size_t max_depth = 64;
        if (depth_ > max_depth) {
            in_.unsupported("a depth of nesting above", max_depth);
        }
        const std::uint32_t head = in_.u32();
        version_ = head >> 4U & 0x0fU;
        bits_ = head >> 8U;
        in_.require(version_ > 0, "has a version that does not exist");
        if (version_ > 5) {
            in_.unsupported("version", version_);
        }
        if ((head & 0x0fU) > static_cast<unsigned>(Class::complex)) {
            in_.unsupported("class", head & 0x0fU);
        }
        type_.type_class = static_cast<Class>(head & 0x0fU);
        type_.size = in_.u32();
        in_.require(type_.size > 0, "has elements without bytes");
        read_properties();
        return std::move(type_);
    }

private:
    /// Some bits of the class's bit field.
    [[nodiscard]] unsigned bits(unsigned first, unsigned count) const noexcept {
        return bits_ >> first & ((1U << count) - 1);
    }

    /// The same, for a choice of which `last` is the highest that is defined.
    template <class Choice>
    [[nodiscard]] Choice choice(const char* field, unsigned first, unsigned count,
                                Choice last) const {
        if (bits(first, count) > static_cast<unsigned>(last)) {
            in_.unsupported(field, bits(first, count));
        }
        return static_cast<Choice>(bits(first, count));
    }

    Datatype read_part() { return TypeReader(in_, depth_ + 1).read(); }

    const Datatype& read_base() {
        type_.base = std::make_shared<const Datatype>(read_part());
        return *type_.base;
    }

    std::string read_name() {
        const std::string_view name = in_.c_string();
        if (version_ < 3) {
            in_.skip_padding(name.size() + 1);
        }
        return std::string(name);
    }

    void read_properties() {
        switch (type_.type_class) {
            case Class::integer:
                type_.is_signed = bits(3, 1) != 0;
                return read_bit_range();
            case Class::floating_point:
                return read_floating_point();
            case Class::time:
            case Class::bit_field:
                return read_bit_range();
            case Class::string:
                return read_text_marks(0);
            case Class::opaque:
                type_.tag = text_before_zero(in_.take(bits(0, 8)));
                return;
            case Class::compound:
                return read_compound();
            case Class::reference:
                type_.reference = choice("reference type", 0, 4, Datatype::Reference::attribute);
                return;
            case Class::enumeration:
                return read_enumeration();
            case Class::sequence:
            case Class::variable_string:
                return read_variable_length();
            case Class::array:
                return read_array();
            case Class::complex:
                return read_complex();
        }
    }

    void read_bit_range() {
        type_.order = static_cast<Datatype::Order>(bits(0, 1));
        type_.bit_offset = type_.type_class == Class::time ? 0 : in_.u16();
        type_.precision = in_.u16();
        in_.require(type_.precision > 0 && type_.bit_offset + type_.precision <= 8 * type_.size,
                    "has bits outside its element");
    }

    void read_floating_point() {
        read_bit_range();
        if (version_ >= 3 && bits(6, 1) != 0) {
            type_.order = Datatype::Order::vax;
        }
        FloatFormat& format = type_.floating;
        format.has_implied_one = choice("normalisation", 4, 2, 2U) == 2;
        format.sign_position = static_cast<std::uint8_t>(bits(8, 8));
        format.exponent_position = in_.u8();
        format.exponent_bits = in_.u8();
        format.mantissa_position = in_.u8();
        format.mantissa_bits = in_.u8();
        format.exponent_bias = in_.u32();
        const auto fits = [&](std::size_t position, std::size_t count) {
            return count > 0 && position + count <= 8 * type_.size;
        };
        in_.require(fits(format.sign_position, 1) &&
                        fits(format.exponent_position, format.exponent_bits) &&
                        fits(format.mantissa_position, format.mantissa_bits),
                    "has bits outside its element");
    }

    void read_text_marks(unsigned first) {
        type_.padding = choice("string padding", first, 4, Datatype::Padding::spaces);
        type_.is_utf8 = choice("character set", first + 4, 4, true);
    }

    void read_compound() {
        for (unsigned i = 0; i < bits(0, 16); ++i) {
            std::string name = read_name();
            const std::uint64_t offset = in_.number(version_ < 3 ? 4 : width_for(type_.size));
            Datatype member = version_ == 1 ? read_member_with_axes() : read_part();
            in_.require(offset <= type_.size && member.size <= type_.size - offset,
                        "has a member outside its compound");
            type_.members.push_back({std::move(name), offset, std::move(member)});
        }
    }

    /// Version 1 has no array class. A member may have up to 4 axes instead.
    Datatype read_member_with_axes() {
        const std::size_t axes = in_.u8();
        in_.require(axes <= 4, "has too many axes");
        in_.skip(11);
        Shape shape = in_.shape(axes, 4);
        in_.skip(4 * (4 - axes));
        return axes == 0 ? read_part() : read_array_of(std::move(shape));
    }

    Datatype read_array_of(Shape shape) {
        Datatype array;
        array.type_class = Class::array;
        array.base = std::make_shared<const Datatype>(read_part());
        array.size = array.base->size;
        for (const std::uint64_t extent : shape) {
            array.size = in_.product(array.size, extent);
        }
        in_.require(array.size > 0 && !shape.empty(), "has an array without elements");
        array.shape = std::move(shape);
        return array;
    }

    void read_array() {
        const std::size_t axes = in_.u8();
        in_.skip(version_ < 3 ? 3 : 0);
        Shape shape = in_.shape(axes, 4);
        in_.skip(version_ < 3 ? 4 * axes : 0);  // A permutation that was never used.
        const std::size_t size = type_.size;
        type_ = read_array_of(std::move(shape));
        in_.require(type_.size == size, "has another size than its elements together");
    }

    void read_enumeration() {
        const Datatype& base = read_base();
        if (base.type_class != Class::integer) {
            in_.unsupported("an enumeration of class", static_cast<unsigned>(base.type_class));
        }
        in_.require(base.size == type_.size, "has another size than its values");
        for (unsigned i = 0; i < bits(0, 16); ++i) {
            type_.enumerators.push_back({read_name(), {}});
        }
        for (Datatype::Enumerator& enumerator : type_.enumerators) {
            const ByteSpan value = in_.take(type_.size);
            enumerator.value.assign(value.begin(), value.end());
        }
    }

    void read_variable_length() {
        // A count and an id in the global heap, whichever size the writer had in its memory.
        type_.size = 8 + in_.widths().address;
        read_base();
        if (choice("variable-length type", 0, 4, true)) {
            type_.type_class = Class::variable_string;
            type_.base = nullptr;
            read_text_marks(4);
        }
    }

    void read_complex() {
        constexpr unsigned homogeneous_and_rectangular = 1;
        if (bits(0, 3) != homogeneous_and_rectangular) {
            in_.unsupported("complex form", bits(0, 3));
        }
        const Datatype& part = read_base();
        in_.require(part.type_class == Class::floating_point && 2 * part.size == type_.size,
                    "is not made of two floating-point numbers");
    }

    Cursor& in_;
    std::size_t depth_;
    unsigned version_ = 0;
    unsigned bits_ = 0;
    Datatype type_;
};

}  // namespace

Datatype read_datatype(Cursor in) { return TypeReader(in, 0).read(); }

}  // namespace cistern::format::decode
