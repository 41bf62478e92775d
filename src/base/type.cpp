#include "base/limits.hpp"
#include "base/message.hpp"
#include "base/type_node.hpp"

#include <cistern/error.hpp>

#include <algorithm>
#include <set>

namespace cistern {
namespace {

using Kind = Type::Kind;

/// How many arrays, sequences and compounds lie inside each other.
std::size_t depth_of(const Type& type) {
    if (type.kind() == Kind::array || type.kind() == Kind::sequence) {
        return depth_of(type.element()) + 1;
    }
    std::size_t depth = 0;
    for (const Field& member : type.fields()) {
        depth = std::max(depth, depth_of(member.type) + 1);
    }
    return depth;
}

Type make(Type::Node node) {
    Type type(std::make_shared<const Type::Node>(std::move(node)));
    if (depth_of(type) > limits::type_depth) {
        throw UsageError(concat("a type has more than ", limits::type_depth, " levels of nesting"));
    }
    return type;
}

void validate_size(const char* what, std::size_t bytes) {
    if (bytes == 0 || bytes > limits::element_bytes) {
        throw UsageError(
            concat(what, ": expected 1 to ", limits::element_bytes, " bytes, received ", bytes));
    }
}

void validate_field_names(const std::vector<Field>& fields) {
    std::set<std::string_view> names;
    for (const Field& member : fields) {
        if (member.name.empty() || member.name.size() > limits::name_bytes ||
            member.name.find('\0') != std::string::npos) {
            throw UsageError(concat("a field cannot be named ", quote(member.name)));
        }
        if (!names.insert(member.name).second) {
            throw UsageError(concat("two fields are named ", quote(member.name)));
        }
    }
}

void validate_field_places(std::size_t bytes, std::vector<Field> fields) {
    std::ranges::stable_sort(fields, {}, &Field::offset_bytes);
    std::size_t end = 0;
    for (const Field& member : fields) {
        if (member.offset_bytes < end) {
            throw UsageError(concat("the field ", quote(member.name), " overlaps another"));
        }
        if (member.offset_bytes > bytes || member.type.size() > bytes - member.offset_bytes) {
            throw UsageError(concat("the field ", quote(member.name), " leaves its struct of ",
                                    bytes, " bytes"));
        }
        end = member.offset_bytes + member.type.size();
    }
}

std::string with_bits(const char* stem, std::size_t bytes) {
    return stem + std::to_string(8 * bytes);
}

/// The types of one kind of number, by size. They are made once and never freed, so copying one
/// counts no references.
template <Kind Which>
Type number_type(const char* stem, std::size_t bytes) {
    static const auto* const nodes = [stem] {
        auto* const all = new std::vector<Type::Node>;
        for (std::size_t size = 0; size <= std::max<std::size_t>(sizeof(long double), 8); ++size) {
            all->push_back({Which, size, with_bits(stem, size)});
        }
        return all;
    }();
    return Type(std::shared_ptr<const Type::Node>(std::shared_ptr<void>(), &(*nodes)[bytes]));
}

}  // namespace

Type Type::boolean() { return make({Kind::boolean, 1, "bool"}); }

Type Type::boolean(std::size_t bytes) {
    if (bytes != 1 && bytes != 2 && bytes != 4 && bytes != 8) {
        throw UsageError(concat("a boolean: expected 1, 2, 4 or 8 bytes, received ", bytes));
    }
    return make({.kind = Kind::boolean,
                 .size = bytes,
                 .name = with_bits("bool", bytes),
                 .native = boolean()});
}

Type Type::integer(std::size_t bytes, bool is_signed) {
    if (bytes != 1 && bytes != 2 && bytes != 4 && bytes != 8) {
        throw UsageError(concat("an integer: expected 1, 2, 4 or 8 bytes, received ", bytes));
    }
    return is_signed ? number_type<Kind::signed_integer>("int", bytes)
                     : number_type<Kind::unsigned_integer>("uint", bytes);
}

Type Type::floating_point(std::size_t bytes) {
    if (bytes != 2 && bytes != sizeof(float) && bytes != sizeof(double) &&
        bytes != sizeof(long double)) {
        throw UsageError(concat("a floating-point number: expected 2, 4, 8 or ",
                                sizeof(long double), " bytes, received ", bytes));
    }
    return number_type<Kind::floating_point>("float", bytes);
}

Type Type::complex(const Type& part) {
    if (part.kind() != Kind::floating_point) {
        throw UsageError(
            concat("a complex number: expected floating-point parts, received ", part));
    }
    Node node{Kind::complex, 2 * part.size(), with_bits("complex", 2 * part.size()), part};
    if (!is_native(part)) {
        node.name = "swapped " + node.name;
        node.native = complex(native_of(part));
    }
    return make(std::move(node));
}

Type Type::string(std::size_t bytes) {
    validate_size("a string", bytes);
    return make({Kind::string, bytes, "string[" + std::to_string(bytes) + "]"});
}

Type Type::array(const Type& element, Shape shape) {
    shape.validate("an array type's shape");
    const std::uint64_t count = shape.elements();
    if (shape.empty() || count == 0 || count > limits::element_bytes / element.size()) {
        throw UsageError(concat("an array type: expected 1 to ", limits::element_bytes,
                                " bytes on at least one axis, received ", element, shape));
    }
    Node node{Kind::array, count * element.size(), element.name() + to_string(shape), element,
              shape};
    if (!is_native(element)) {
        node.native = array(native_of(element), std::move(shape));
    }
    return make(std::move(node));
}

Type Type::compound(std::size_t bytes, std::vector<Field> fields) {
    validate_size("a compound type", bytes);
    if (fields.empty()) {
        throw UsageError("a compound type has no fields");
    }
    validate_field_names(fields);
    validate_field_places(bytes, fields);
    std::string name = "{";
    for (const Field& member : fields) {
        name += (name.size() > 1 ? ", " : "") + member.name + ": " + member.type.name();
    }
    Node node{Kind::compound, bytes, name + "}", {}, {}, fields};
    if (!std::ranges::all_of(fields, is_native, &Field::type)) {
        for (Field& member : fields) {
            member.type = Type(native_of(member.type));
        }
        node.native = compound(bytes, std::move(fields));
    }
    return make(std::move(node));
}

Type Type::swapped(const Type& number) {
    if (number.kind() == Kind::complex) {
        return complex(swapped(number.element()));
    }
    if (number.kind() != Kind::signed_integer && number.kind() != Kind::unsigned_integer &&
        number.kind() != Kind::floating_point) {
        throw UsageError(concat("swapped: expected a number, received ", number));
    }
    if (number.size() == 1 || !is_native(number)) {
        return native_of(number);
    }
    return make({.kind = number.kind(),
                 .size = number.size(),
                 .name = "swapped " + number.name(),
                 .native = number});
}

Kind Type::kind() const noexcept { return node_->kind; }

std::size_t Type::size() const noexcept { return node_->size; }

const std::string& Type::name() const noexcept { return node_->name; }

const Type& Type::element() const {
    if (!node_->element) {
        throw UsageError(concat("the type ", name(), " has no element type"));
    }
    return *node_->element;
}

const Shape& Type::shape() const noexcept { return node_->shape; }

const std::vector<Field>& Type::fields() const noexcept { return node_->fields; }

bool operator==(const Type& left, const Type& right) noexcept {
    const Type::Node& one = *left.node_;
    const Type::Node& two = *right.node_;
    return &one == &two ||
           (one.kind == two.kind && one.size == two.size && one.element == two.element &&
            one.shape == two.shape && one.fields == two.fields &&
            one.native.has_value() == two.native.has_value() &&
            (one.kind != Kind::other || one.name == two.name));
}

std::ostream& operator<<(std::ostream& out, const Type& type) { return out << type.name(); }

Type foreign_type(Kind kind, std::size_t bytes, std::string name, std::optional<Type> element) {
    return make({kind, std::max<std::size_t>(bytes, 1), std::move(name), std::move(element)});
}

bool is_writable(const Type& type) {
    if (type.kind() == Kind::array) {
        return is_writable(type.element());
    }
    return type.kind() <= Kind::compound && is_native(type) &&
           std::ranges::all_of(type.fields(), is_writable, &Field::type);
}

}  // namespace cistern
