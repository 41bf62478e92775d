#include "base/wire.hpp"

namespace cistern {

RankBuffers::RankBuffers(const std::vector<std::uint64_t>& sizes) {
    starts_.reserve(sizes.size() + 1);
    for (const std::uint64_t size : sizes) {
        starts_.push_back(starts_.back() + size);
    }
    bytes_.resize(starts_.back());
}

void RankBuffers::push_back(std::string_view buffer) {
    bytes_ += buffer;
    starts_.push_back(bytes_.size());
}

Packer& Packer::text(std::string_view value) {
    number(value.size());
    bytes_ += value;
    return *this;
}

Packer& Packer::shape(const Shape& value) {
    number(value.size());
    for (const std::uint64_t extent : value) {
        number(extent);
    }
    return *this;
}

Packer& Packer::type(const Type& value) {
    choice(value.kind()).number(value.size());
    if (value.kind() == Type::Kind::complex || value.kind() == Type::Kind::array) {
        type(value.element()).shape(value.shape());
    } else if (value.kind() == Type::Kind::compound) {
        number(value.fields().size());
        for (const Field& field : value.fields()) {
            text(field.name).number(field.offset_bytes).type(field.type);
        }
    }
    return *this;
}

std::string_view Unpacker::text() noexcept {
    const std::size_t size = number();
    const std::string_view value = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return value;
}

Shape Unpacker::shape() {
    Shape value = Shape::filled(number(), 0);
    for (std::uint64_t& extent : value) {
        extent = number();
    }
    return value;
}

Type Unpacker::type() {
    using Kind = Type::Kind;
    const auto kind = choice<Kind>();
    const std::size_t size = number();
    switch (kind) {
        case Kind::boolean:
            return Type::boolean();
        case Kind::signed_integer:
        case Kind::unsigned_integer:
            return Type::integer(size, kind == Kind::signed_integer);
        case Kind::floating_point:
            return Type::floating_point(size);
        case Kind::string:
            return Type::string(size);
        case Kind::complex:
        case Kind::array: {
            const Type element = type();
            Shape extents = shape();
            return kind == Kind::array ? Type::array(element, std::move(extents))
                                       : Type::complex(element);
        }
        default:
            break;
    }
    std::vector<Field> fields;
    for (std::uint64_t left = number(); left > 0; --left) {
        fields.push_back({std::string(text()), number(), type()});
    }
    return Type::compound(size, std::move(fields));
}

}  // namespace cistern
