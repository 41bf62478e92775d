/// \file
/// Finding the numbers in elements whose type is known only at run time.
#pragma once

#include <cistern/detail/description.hpp>

#include <algorithm>
#include <cstring>
#include <variant>

namespace cistern::program {

/// Integers stay exact.
using Number = std::variant<std::int64_t, std::uint64_t, double>;

template <class T>
[[nodiscard]] Number to_number(T value) {
    using Integer = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
    return static_cast<std::conditional_t<std::integral<T>, Integer, double>>(value);
}

/// Calls `visitor` with a zero of the C++ type that `type` describes, if that is a number; a
/// `bool` counts as a byte. Returns whether it did.
template <class Visitor>
bool visit_number(const Type& type, const Visitor& visitor) {
    const Type& number = type.kind() == Type::Kind::boolean ? type_of<std::uint8_t>() : type;
    const auto among = [&]<class... T>(T... zeros) {
        return ((number == type_of<T>() && (visitor(zeros), true)) || ...);
    };
    return among(float{}, double{}, std::int32_t{}, std::int64_t{}, std::uint32_t{},
                 std::uint64_t{}, std::int8_t{}, std::int16_t{}, std::uint8_t{}, std::uint16_t{},
                 0.0L);
}

[[nodiscard]] std::optional<Number> number_at(const Type& type, const std::byte* element);

[[nodiscard]] bool is_half(const Type& type);

/// Whether a `Reader` gives all of an attribute of this type as a `Value`.
[[nodiscard]] bool is_deliverable(const Type& type);

/// A compound's fields, or a complex number's `r` and `i`.
[[nodiscard]] std::vector<Field> members_of(const Type& type);

/// The type in which to read all that has a fixed size: half precision becomes `float`, an
/// enumeration its integer, and a compound loses its other members. Nothing if nothing is left.
[[nodiscard]] std::optional<Type> memory_type(const Type& stored);

/// The numbers in an element of a `memory_type`, named like `.x` or `[2]`; a plain number has an
/// empty name. Arrays of more than 1,024 elements are left out.
[[nodiscard]] std::vector<Field> numbers_in(const Type& type);

/// The parts of a `stored` type that give none of those numbers, named in the same way. For a
/// type without any number, that is the type itself, with an empty name.
[[nodiscard]] std::vector<Field> other_parts_of(const Type& stored);

/// The values that stand for a missing element in one number of a variable.
class MissingValues {
public:
    MissingValues() = default;
    MissingValues(const description::Variable& variable, const Field& number);

    [[nodiscard]] bool empty() const noexcept { return marks_.empty(); }

    template <class T>
    [[nodiscard]] bool contains(T value) const {
        return std::ranges::find(marks_, static_cast<long double>(value)) != marks_.end();
    }

private:
    std::vector<long double> marks_;  ///< This type holds 64-bit integers exactly.
};

/// Reads boxes of a dataset into a buffer that it keeps.
class BoxReader {
public:
    BoxReader(Reader reader, std::string name, Shape shape, Type type);

    /// The elements in C order, until the next call.
    std::span<const std::byte> read(const Box& box);

private:
    Reader reader_;
    std::string name_;
    Shape shape_;
    Type type_;
    std::vector<std::byte> buffer_;
};

/// One `number` of each element, converted.
template <class To, class Stored>
void gather(std::span<const std::byte> elements, std::size_t element_bytes, const Field& number,
            std::vector<To>& values) {
    values.resize(elements.size() / element_bytes);
    for (std::size_t i = 0; i < values.size(); ++i) {
        Stored value{};
        std::memcpy(&value, &elements[i * element_bytes + number.offset_bytes], sizeof value);
        values[i] = static_cast<To>(+value);
    }
}

}  // namespace cistern::program
