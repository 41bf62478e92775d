#include "conventions/stack/types.hpp"

#include "base/cast.hpp"
#include "base/numbers.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

namespace cistern::stack {
namespace {

using Kind = Type::Kind;

bool is_scalar(const Type& type) { return is_number(type) || type.kind() == Kind::boolean; }

/// As NumPy promotes them.
Type common_number(const Type& left, const Type& right, bool takes_nan) {
    const bool has_real =
        left.kind() == Kind::floating_point || right.kind() == Kind::floating_point;
    if (takes_nan && !has_real) {
        return type_of<double>();
    }
    if (left == right || left.kind() == Kind::boolean || right.kind() == Kind::boolean) {
        return left.kind() == Kind::boolean ? right : left;
    }
    const Kind kind = has_real                      ? Kind::floating_point
                      : left.kind() == right.kind() ? left.kind()
                                                    : Kind::signed_integer;
    const auto bytes_for = [&](const Type& type) {
        return type.kind() == kind ? type.size() : 2 * type.size();
    };
    const std::size_t bytes = std::max(bytes_for(left), bytes_for(right));
    if (bytes > sizeof(double)) {
        return left.size() == bytes ? left : right.size() == bytes ? right : type_of<double>();
    }
    return has_real ? Type::floating_point(bytes)
                    : Type::integer(bytes, kind == Kind::signed_integer);
}

const Field* member_named(const Type& compound, const std::string& name) {
    const auto found = std::ranges::find(compound.fields(), name, &Field::name);
    return found == compound.fields().end() ? nullptr : &*found;
}

std::optional<Type> common_compound(const Type& left, const Type& right, bool takes_nan) {
    std::vector<Field> fields;
    std::size_t bytes = 0;
    for (const Field& field : left.fields()) {
        const Field* const other = member_named(right, field.name);
        const auto type =
            other == nullptr ? std::nullopt : common_type(field.type, other->type, takes_nan);
        if (!type || left.fields().size() != right.fields().size()) {
            return std::nullopt;
        }
        fields.push_back({field.name, bytes, *type});
        bytes += type->size();
    }
    const bool is_unchanged =
        std::ranges::equal(fields, left.fields(), {}, &Field::type, &Field::type);
    return is_unchanged ? left : Type::compound(bytes, fields);
}

void visit_parts(const Field& from, const Field& to,
                 const std::function<void(const Field&, const Field&)>& visit) {
    const auto visit_inner = [&](const Field& inner_from, const Field& inner_to) {
        visit_parts({{}, from.offset_bytes + inner_from.offset_bytes, inner_from.type},
                    {{}, to.offset_bytes + inner_to.offset_bytes, inner_to.type}, visit);
    };
    if (from.type.kind() == Kind::compound) {
        for (const Field& member : from.type.fields()) {
            visit_inner(member, *member_named(to.type, member.name));
        }
    } else if (from.type.kind() == Kind::array || from.type.kind() == Kind::complex) {
        const Type& source = from.type.element();
        const Type& target = to.type.element();
        for (std::size_t i = 0; i < from.type.size() / source.size(); ++i) {
            visit_inner({{}, i * source.size(), source}, {{}, i * target.size(), target});
        }
    } else {
        visit(from, to);
    }
}

}  // namespace

bool has_part(const Type& type, Kind kind) {
    return type.kind() == kind || (type.kind() == Kind::array && has_part(type.element(), kind)) ||
           std::ranges::any_of(type.fields(),
                               [&](const Field& field) { return has_part(field.type, kind); });
}

std::optional<Type> common_type(const Type& left, const Type& right, bool takes_nan) {
    if (left.kind() == Kind::enumeration) {
        return common_type(left.element(), right, takes_nan);
    }
    if (right.kind() == Kind::enumeration) {
        return common_type(left, right.element(), takes_nan);
    }
    if (is_scalar(left) && is_scalar(right)) {
        return common_number(left, right, takes_nan);
    }
    if (left.kind() != right.kind() || left.shape() != right.shape()) {
        return std::nullopt;
    }
    if (left.kind() == Kind::string) {
        return left.size() < right.size() ? right : left;
    }
    if (left.kind() == Kind::compound) {
        return common_compound(left, right, takes_nan);
    }
    const bool is_array = left.kind() == Kind::array;
    const auto element = is_array || left.kind() == Kind::complex
                             ? common_type(left.element(), right.element(), takes_nan)
                             : std::nullopt;
    if (!element) {
        return std::nullopt;
    }
    return is_array ? Type::array(*element, left.shape()) : Type::complex(*element);
}

void for_each_part(const Type& from, const Type& to,
                   const std::function<void(const Field&, const Field&)>& visit) {
    visit_parts({{}, 0, from}, {{}, 0, to}, visit);
}

Value converted(const Value& value, const Type& to) {
    if (value.type == to) {
        return value;
    }
    const std::size_t count = value.bytes.size() / value.type.size();
    Value result{to, value.shape, std::vector<std::byte>(count * to.size())};
    if (count == 0) {
        return result;
    }
    for_each_part(value.type, to, [&](const Field& source, const Field& target) {
        const Row row{&value.bytes[source.offset_bytes], value.type.size(),
                      &result.bytes[target.offset_bytes], to.size(), count};
        if (source.type != target.type && source.type.kind() != Kind::string) {
            const bool is_truth = source.type.kind() == Kind::boolean;
            number_converter(is_truth ? type_of<std::uint8_t>() : source.type, target.type)(row);
            return;
        }
        for (std::size_t i = 0; i < count; ++i) {
            std::memcpy(row.to + i * row.to_stride_bytes, row.from + i * row.from_stride_bytes,
                        source.type.size());
        }
    });
    return result;
}

std::vector<std::byte> nan_of(const Type& type) {
    std::vector<std::byte> element(type.size());
    for_each_part(type, type, [&](const Field& part, const Field& /*same*/) {
        if (part.type.kind() == Kind::floating_point) {
            std::ranges::copy(bytes_of(part.type, std::numeric_limits<long double>::quiet_NaN()),
                              &element[part.offset_bytes]);
        }
    });
    return element;
}

}  // namespace cistern::stack
