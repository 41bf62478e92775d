#include "read/convert.hpp"

#include "base/failure.hpp"
#include "base/message.hpp"
#include "base/type_node.hpp"
#include "format/decode/native_type.hpp"
#include "read/heap_values.hpp"

#include <algorithm>

namespace cistern::reader {
namespace {

using Kind = Type::Kind;
using decode::Datatype;
using Class = Datatype::Class;

bool has_bool(const Type& type) {
    return type.kind() == Kind::boolean ||
           (type.kind() == Kind::array && has_bool(type.element())) ||
           std::ranges::any_of(type.fields(), has_bool, &Field::type);
}

bool is_number(const Type& type) {
    return type.kind() == Kind::boolean || type.kind() == Kind::signed_integer ||
           type.kind() == Kind::unsigned_integer || type.kind() == Kind::floating_point;
}

/// `std::string`, a fixed string, or the `char name[20]` of a struct.
bool takes_text(const Wanted& wanted) {
    return !wanted || wanted->kind() == Kind::string ||
           (wanted->kind() == Kind::array && wanted->shape().size() == 1 &&
            wanted->element() == type_of<char>());
}

std::string_view without_padding(const Datatype& stored, const std::byte* element) {
    const decode::ByteSpan bytes(element, stored.size);
    if (stored.padding == Datatype::Padding::null_terminated) {
        return decode::text_before_zero(bytes);
    }
    const std::string_view text = decode::text_in(bytes);
    const std::string_view padding("\0 ", stored.padding == Datatype::Padding::spaces ? 2 : 1);
    return text.substr(0, text.find_last_not_of(padding) + 1);
}

void deliver_text(std::string_view text, const Wanted& wanted, std::byte* to) {
    if (!wanted) {
        *reinterpret_cast<std::string*>(to) = text;
        return;
    }
    if (text.size() > wanted->size()) {
        throw MismatchError(
            concat("the string ", quote(text), " does not fit ", wanted->size(), " bytes"));
    }
    std::fill(std::ranges::copy(std::as_bytes(std::span(text)), to).out, to + wanted->size(),
              std::byte{0});
}

Converter for_number(const Datatype& stored, const Type& type, const Type& wanted) {
    if (decode::is_stored_natively(stored, type)) {
        return number_converter(type, wanted);
    }
    if (is_swapped(stored, type)) {
        Converter swap = [from = Type::swapped(type)](const Row& row) { to_native(from, row); };
        return type == wanted ? swap : chain(swap, type.size(), number_converter(type, wanted));
    }
    const bool is_real = stored.type_class == Class::floating_point;
    return number_converter(
        NumberFormat{stored.size, stored.order, stored.bit_offset, stored.precision,
                     stored.is_signed, is_real ? std::optional(stored.floating) : std::nullopt},
        wanted);
}

/// One member of an element.
struct Part {
    std::size_t from_offset;
    std::size_t to_offset;
    Converter convert;
};

Converter combine(std::vector<Part> parts) {
    return [parts = std::move(parts)](const Row& row) {
        for (const Part& part : parts) {
            part.convert({row.from + part.from_offset, row.from_stride_bytes,
                          row.to + part.to_offset, row.to_stride_bytes, row.count});
        }
    };
}

/// Builds the converter of a type from those of its parts.
class Builder {
public:
    explicit Builder(const decode::File& file) : file_(file) {}

    Converter build(const Datatype& stored, const Wanted& wanted) {
        if (wanted && wanted->kind() == Kind::enumeration) {
            return build(stored, wanted->element());
        }
        if (stored.type_class == Class::enumeration) {
            return build(*stored.base, wanted);
        }
        if ((stored.type_class == Class::string || stored.type_class == Class::variable_string) &&
            takes_text(wanted)) {
            return for_text(stored, wanted);
        }
        if (wanted && wanted->kind() == Kind::variable_string) {
            throw UsageError(
                "a variable-length string reads as std::string, or into a string of fixed length");
        }
        const Type type = decode::native_type(stored);
        if (type.kind() == Kind::sequence || type.kind() == Kind::other) {
            throw UnsupportedError(concat("Cistern does not read elements of type ", type));
        }
        if (Converter convert = wanted ? for_kinds(stored, type, *wanted) : Converter()) {
            return convert;
        }
        throw MismatchError(
            concat(type, " does not convert to ", wanted ? wanted->name() : "std::string"));
    }

private:
    /// Nothing if the kinds do not correspond.
    Converter for_kinds(const Datatype& stored, const Type& type, const Type& wanted) {
        if (is_number(type) && is_number(wanted)) {
            return for_number(stored, type, wanted);
        }
        if (type.kind() == Kind::complex && wanted.kind() == Kind::complex) {
            return for_complex(stored, type, wanted.element());
        }
        if (stored.type_class == Class::compound && wanted.kind() == Kind::compound) {
            return for_members(stored, type, wanted.fields());
        }
        if (type.kind() == Kind::array && flatten(type).extents == flatten(wanted).extents) {
            return for_array(innermost(stored), flatten(wanted));
        }
        return {};
    }

    Converter for_text(const Datatype& stored, const Wanted& wanted) {
        if (stored.type_class == Class::variable_string && !heap_) {
            heap_ = std::make_shared<HeapValues>(file_);
        }
        return [&stored, wanted, heap = heap_](const Row& row) {
            for (std::size_t i = 0; i < row.count; ++i) {
                const std::byte* const from = row.from + i * row.from_stride_bytes;
                std::byte* const to = row.to + i * row.to_stride_bytes;
                if (stored.type_class == Class::string) {
                    deliver_text(without_padding(stored, from), wanted, to);
                } else {
                    deliver_text(decode::text_before_zero(heap->of(stored, from).bytes), wanted,
                                 to);
                }
            }
        };
    }

    Converter for_members(const Datatype& stored, const Type& type,
                          const std::vector<Field>& fields) {
        std::vector<Part> parts;
        for (const Field& field : fields) {
            const auto member =
                std::ranges::find(stored.members, field.name, &Datatype::Member::name);
            if (member == stored.members.end()) {
                throw MismatchError(concat(type, " has no member ", quote(field.name)));
            }
            try {
                parts.push_back(
                    {member->offset, field.offset_bytes, build(member->type, field.type)});
            } catch (const Error&) {
                Failure::current().in("member " + quote(field.name)).raise();
            }
        }
        return combine(std::move(parts));
    }

    Converter for_complex(const Datatype& stored, const Type& type, const Type& part) {
        if (stored.type_class == Class::compound) {
            return for_members(stored, type, {{"r", 0, part}, {"i", part.size(), part}});
        }
        const Converter convert = build(*stored.base, part);
        return combine({{0, 0, convert}, {stored.base->size, part.size(), convert}});
    }

    Converter for_array(const Datatype& element, const Flattened& wanted) {
        return [convert = build(element, wanted.element), from_bytes = element.size,
                to_bytes = wanted.element.size(),
                length = Shape(wanted.extents).elements()](const Row& row) {
            for (std::size_t i = 0; i < row.count; ++i) {
                convert({row.from + i * row.from_stride_bytes, from_bytes,
                         row.to + i * row.to_stride_bytes, to_bytes, length});
            }
        };
    }

    const decode::File& file_;
    std::shared_ptr<HeapValues> heap_;
};

/// Follows `count` elements, which are `stride` bytes apart.
void examine(HeapValues& heap, const Datatype& stored, const std::byte* element, std::size_t stride,
             std::size_t count, std::atomic<std::size_t>& longest_text) {
    if (!points_to_heap(stored)) {
        return;
    }
    for (const Datatype::Member& member : stored.members) {
        examine(heap, member.type, element + member.offset, stride, count, longest_text);
    }
    for (; stored.members.empty() && count > 0; --count, element += stride) {
        const decode::Piece value = stored.type_class == Class::array
                                        ? decode::Piece{{element, stored.size}}
                                        : heap.of(stored, element);
        if (stored.type_class == Class::variable_string) {
            const std::size_t size = decode::text_before_zero(value.bytes).size();
            for (std::size_t known = longest_text; known < size;) {
                longest_text.compare_exchange_weak(known, size);
            }
        } else if (!value.bytes.empty()) {
            const std::size_t size = stored.base->size;
            examine(heap, *stored.base, value.bytes.data(), size, value.bytes.size() / size,
                    longest_text);
        }
    }
}

}  // namespace

std::size_t size_of(const Wanted& wanted) noexcept {
    return wanted ? wanted->size() : sizeof(std::string);
}

bool is_native(const Datatype& stored, const Type& type) {
    // A file may hold any byte where a `bool` belongs.
    return decode::is_stored_natively(stored, type) && !has_bool(type);
}

bool is_swapped(const Datatype& stored, const Type& type) {
    Datatype swapped = stored;
    swapped.order =
        stored.order == ByteOrder::big_endian ? ByteOrder::little_endian : ByteOrder::big_endian;
    return is_number(type) && stored.order != ByteOrder::vax &&
           decode::is_stored_natively(swapped, type);
}

bool points_to_heap(const Datatype& stored) {
    return stored.type_class == Class::variable_string || stored.type_class == Class::sequence ||
           (stored.type_class == Class::array && points_to_heap(*stored.base)) ||
           std::ranges::any_of(stored.members, points_to_heap, &Datatype::Member::type);
}

bool are_alike(const Datatype& left, const Datatype& right) {
    const auto form = [](const Datatype& type) {
        return std::tie(type.type_class, type.size, type.order, type.bit_offset, type.precision,
                        type.is_signed, type.floating, type.padding, type.reference, type.shape);
    };
    const auto are_alike_members = [](const Datatype::Member& one, const Datatype::Member& two) {
        return one.name == two.name && one.offset == two.offset && are_alike(one.type, two.type);
    };
    return form(left) == form(right) && (!left.base || are_alike(*left.base, *right.base)) &&
           std::ranges::equal(left.members, right.members, are_alike_members);
}

Converter make_converter(const decode::File& file, const Datatype& stored, const Wanted& wanted) {
    return Builder(file).build(stored, wanted);
}

Converter make_examiner(const decode::File& file, const Datatype& stored,
                        std::atomic<std::size_t>& longest_text) {
    return [heap = std::make_shared<HeapValues>(file), &stored, &longest_text](const Row& row) {
        examine(*heap, stored, row.from, row.from_stride_bytes, row.count, longest_text);
    };
}

Type plain_type(const Type& type, std::size_t text_bytes) {
    if (is_writable(type)) {
        return type;
    }
    switch (type.kind()) {
        case Kind::enumeration:
            return type.element();
        case Kind::variable_string:
            return Type::string(std::max<std::size_t>(text_bytes, 1));
        case Kind::array:
            return Type::array(plain_type(type.element(), text_bytes), type.shape());
        case Kind::compound:
            break;
        default:
            throw UnsupportedError(concat("a Value cannot hold elements of type ", type));
    }
    // It keeps its offsets, unless a member changes its size: then they are packed.
    std::vector<Field> fields = type.fields();
    std::vector<Field> packed;
    std::size_t packed_size = 0;
    bool keeps_offsets = true;
    for (Field& field : fields) {
        const std::size_t old_size = field.type.size();
        field.type = plain_type(field.type, text_bytes);
        keeps_offsets = keeps_offsets && field.type.size() == old_size;
        packed.push_back({field.name, packed_size, field.type});
        packed_size += field.type.size();
    }
    return keeps_offsets ? Type::compound(type.size(), std::move(fields))
                         : Type::compound(packed_size, std::move(packed));
}

const Datatype& innermost(const Datatype& stored) {
    const Datatype* part = &stored;
    while (part->type_class == Class::array) {
        part = part->base.get();
    }
    return *part;
}

Flattened flatten(const Type& type) {
    Flattened flat{type, {}};
    while (flat.element.kind() == Kind::array) {
        const Type array = flat.element;
        flat.extents.insert(flat.extents.end(), array.shape().begin(), array.shape().end());
        flat.element = array.element();
    }
    return flat;
}

}  // namespace cistern::reader
