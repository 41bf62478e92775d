#include "numbers.hpp"

#include "base/cast.hpp"

#include <cmath>
#include <limits>

namespace cistern::program {
namespace {

using Kind = Type::Kind;

constexpr std::uint64_t longest_array = 1024;

std::optional<Type> memory_compound(const Type& stored) {
    std::vector<Field> fields;
    std::size_t size = 0;
    for (const Field& field : stored.fields()) {
        if (const std::optional<Type> type = memory_type(field.type)) {
            fields.push_back({field.name, size, *type});
            size += type->size();
        }
    }
    if (fields.empty()) {
        return std::nullopt;
    }
    // With the stored layout there is nothing to convert.
    const bool unchanged =
        std::ranges::equal(fields, stored.fields(), {}, &Field::type, &Field::type);
    return unchanged ? stored : Type::compound(size, fields);
}

void collect_numbers(const Field& whole, std::vector<Field>& numbers) {
    const Type& type = whole.type;
    if (visit_number(type, [](auto) {})) {
        numbers.push_back(whole);
    }
    for (const Field& member : members_of(type)) {
        collect_numbers(
            {whole.name + '.' + member.name, whole.offset_bytes + member.offset_bytes, member.type},
            numbers);
    }
    if (type.kind() == Kind::array && type.shape().elements() <= longest_array) {
        for (std::size_t i = 0; i < type.shape().elements(); ++i) {
            collect_numbers({whole.name + '[' + std::to_string(i) + ']',
                             whole.offset_bytes + i * type.element().size(), type.element()},
                            numbers);
        }
    }
}

/// The number of that `name` in each element of a value.
std::vector<long double> marks_in(const Value& value, const std::string& name) {
    std::vector<long double> marks;
    for (std::size_t at = 0; is_half(value.type) && name.empty() && at < value.bytes.size();
         at += 2) {
        marks.push_back(long_double_at(value.type, &value.bytes[at]));
    }
    for (const Field& part : numbers_in(value.type)) {
        if (part.name == name) {
            visit_number(part.type, [&]<class T>(T /*zero*/) {
                gather<long double, T>(value.bytes, value.type.size(), part, marks);
            });
        }
    }
    return marks;
}

bool is_fixed(const Type& type) {
    if (type.kind() == Kind::array) {
        return is_fixed(type.element());
    }
    return type.kind() != Kind::variable_string && type.kind() != Kind::sequence &&
           type.kind() != Kind::other && std::ranges::all_of(type.fields(), is_fixed, &Field::type);
}

}  // namespace

std::optional<Number> number_at(const Type& type, const std::byte* element) {
    std::optional<Number> number;
    visit_number(type, [&](auto value) {
        std::memcpy(&value, element, sizeof value);
        number = to_number(value);
    });
    return number;
}

bool is_half(const Type& type) { return type.kind() == Kind::floating_point && type.size() == 2; }

bool is_deliverable(const Type& type) {
    if (type.kind() == Kind::array) {
        return is_deliverable(type.element());
    }
    return type.kind() != Kind::sequence && type.kind() != Kind::other &&
           std::ranges::all_of(type.fields(), is_deliverable, &Field::type);
}

std::vector<Field> members_of(const Type& type) {
    if (type.kind() == Kind::complex) {
        return {{"r", 0, type.element()}, {"i", type.element().size(), type.element()}};
    }
    return type.fields();
}

std::optional<Type> memory_type(const Type& stored) {
    switch (stored.kind()) {
        case Kind::enumeration:
            return stored.element();
        case Kind::complex:
            return Type::complex(*memory_type(stored.element()));
        case Kind::array: {
            const std::optional<Type> element = memory_type(stored.element());
            return element ? std::optional(Type::array(*element, stored.shape())) : std::nullopt;
        }
        case Kind::compound:
            return memory_compound(stored);
        default:
            if (!is_fixed(stored)) {
                return std::nullopt;
            }
            return is_half(stored) ? type_of<float>() : stored;
    }
}

std::vector<Field> numbers_in(const Type& type) {
    std::vector<Field> numbers;
    collect_numbers({"", 0, type}, numbers);
    return numbers;
}

std::vector<Field> other_parts_of(const Type& stored) {
    const std::optional<Type> type = memory_type(stored);
    if (!type || numbers_in(*type).empty()) {
        return {{"", 0, stored}};
    }
    std::vector<Field> parts;
    const auto add = [&](const std::string& name, const Type& inner) {
        for (const Field& part : other_parts_of(inner)) {
            parts.push_back({name + part.name, 0, part.type});
        }
    };
    if (stored.kind() == Kind::array) {
        add("[]", stored.element());
    }
    for (const Field& member : stored.fields()) {
        add('.' + member.name, member.type);
    }
    return parts;
}

MissingValues::MissingValues(const description::Variable& variable, const Field& number) {
    // The fill value of a struct or a complex number has a zero for each unmarked member.
    const bool is_member = !number.name.empty();
    for (const Value& missing : variable.missing) {
        std::ranges::copy_if(
            marks_in(missing, number.name), std::back_inserter(marks_),
            [&](long double mark) { return !std::isnan(mark) && (mark != 0 || !is_member); });
    }
    // Programs often mark single-precision data with an attribute of double precision.
    for (long double& mark : marks_) {
        if (number.type == type_of<float>() &&
            std::abs(mark) <= std::numeric_limits<float>::max()) {
            mark = static_cast<float>(mark);
        }
    }
}

BoxReader::BoxReader(Reader reader, std::string name, Shape shape, Type type)
    : reader_(std::move(reader)),
      name_(std::move(name)),
      shape_(std::move(shape)),
      type_(std::move(type)) {}

std::span<const std::byte> BoxReader::read(const Box& box) {
    const std::size_t count = box.shape.elements();
    buffer_.resize(std::max(buffer_.size(), count * type_.size()));
    reader_.read_bytes(name_, {type_, buffer_.data(), count},
                       shape_.empty() ? joined() : placed(shape_, box.offset, box.shape));
    return std::span(buffer_).first(count * type_.size());
}

}  // namespace cistern::program
