#include "netcdf/parts.hpp"

#include "base/cast.hpp"
#include "numbers.hpp"

namespace cistern::program::netcdf {
namespace {

Type written_type(const Type& stored) {
    if (stored.kind() == Type::Kind::boolean) {
        return type_of<std::int8_t>();
    }
    if (stored.kind() != Type::Kind::floating_point) {
        return stored;
    }
    return stored.size() <= sizeof(float) ? type_of<float>() : type_of<double>();
}

void collect_parts(const Field& whole, std::vector<Part>& parts) {
    const auto collect_inner = [&](const std::string& suffix, std::size_t offset,
                                   const Type& type) {
        collect_parts({whole.name + suffix, whole.offset_bytes + offset, type}, parts);
    };
    Type stored = whole.type;
    std::vector<std::uint64_t> extents;
    for (; stored.kind() == Type::Kind::array; stored = Type(stored.element())) {
        extents.insert(extents.end(), stored.shape().begin(), stored.shape().end());
    }
    const std::vector<Field> members = members_of(stored);
    if (members.empty()) {
        parts.push_back({whole, stored, written_type(stored), extents});
    } else if (extents.empty()) {
        for (const Field& member : members) {
            collect_inner('.' + member.name, member.offset_bytes, member.type);
        }
    } else {
        for (std::size_t i = 0; i < Shape(extents).elements(); ++i) {
            collect_inner('[' + std::to_string(i) + ']', i * stored.size(), stored);
        }
    }
}

}  // namespace

std::span<const std::byte> Part::of(std::span<const std::byte> elements, const Type& type,
                                    std::vector<std::byte>& buffer) const {
    const std::size_t count = elements.size() / type.size();
    const std::size_t stored_bytes = field.type.size();
    if (stored_bytes != type.size()) {
        buffer.resize(count * stored_bytes);
        for (std::size_t i = 0; i < count; ++i) {
            std::memcpy(&buffer[i * stored_bytes], &elements[i * type.size() + field.offset_bytes],
                        stored_bytes);
        }
        elements = buffer;
    }
    if (written.size() != stored.size()) {
        std::vector<std::byte> converted(count * bytes());
        make_rounding_cast(stored, written)(elements.data(), converted.data(),
                                            count * extents.elements());
        buffer = std::move(converted);
        elements = buffer;
    }
    return elements;
}

std::vector<Part> parts_of(const Type& type) {
    std::vector<Part> parts;
    collect_parts({{}, 0, type}, parts);
    return parts;
}

}  // namespace cistern::program::netcdf
