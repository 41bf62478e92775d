#include "format/decode/dump.hpp"

#include "format/decode/attribute.hpp"
#include "format/decode/chunk_index.hpp"
#include "format/decode/elements.hpp"
#include "format/decode/group.hpp"
#include "format/decode/mappings.hpp"
#include "format/decode/native_type.hpp"
#include "format/decode/paths.hpp"

#include <algorithm>
#include <ranges>
#include <set>

namespace test {
namespace {

using namespace cistern;
using decode::ByteSpan;
using decode::Datatype;
using Class = Datatype::Class;

/// Finished JSON text.
struct Json {
    std::string text = "null";
};

Json json(Json value) { return value; }
Json json(std::uint64_t number) { return {std::to_string(number)}; }

/// Each byte becomes the character of that number.
Json json(std::string_view text) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string out = "\"";
    for (const char letter : text) {
        const auto code = static_cast<unsigned char>(letter);
        if (code < ' ' || code > '~' || letter == '"' || letter == '\\') {
            out += {'\\', 'u', '0', '0', digits[code / 16], digits[code % 16]};
        } else {
            out += letter;
        }
    }
    return {out + '"'};
}

Json json(ByteSpan bytes) { return json(decode::text_in(bytes)); }

template <class Enum>
    requires std::is_enum_v<Enum>
Json json(Enum value) {
    return json(static_cast<std::uint64_t>(value));
}

template <class T>
Json json(const std::optional<T>& value) {
    return value ? json(*value) : Json();
}

class List {
public:
    void add(const Json& item) { (text_ += text_.size() > 1 ? "," : "") += item.text; }
    [[nodiscard]] Json finish() const { return {text_ + ']'}; }

private:
    std::string text_ = "[";
};

template <class Range, class Convert>
Json each(const Range& range, const Convert& convert) {
    List items;
    for (const auto& item : range) {
        items.add(json(convert(item)));
    }
    return items.finish();
}

/// A template, since any range of integers converts to a `Shape`.
Json json(const std::same_as<Shape> auto& shape) { return each(shape, std::identity()); }

template <class... Items>
Json list(const Items&... items) {
    return each(std::array{json(items)...}, std::identity());
}

bool has_pointers(const Datatype& type) {
    return type.type_class == Class::variable_string || type.type_class == Class::sequence ||
           type.type_class == Class::reference || (type.base && has_pointers(*type.base)) ||
           std::ranges::any_of(type.members, has_pointers, &Datatype::Member::type);
}

/// libhdf5 tells the size and the offsets that a type with pointers has in memory, so those of the
/// file are left out. The values show whether they are right.
Json type_json(const Datatype& type) {
    const auto unless_pointers = [is_plain = !has_pointers(type)](std::size_t number) {
        return is_plain ? number : 0;
    };
    const FloatFormat& bits = type.floating;
    Json details;
    switch (type.type_class) {
        case Class::integer:
        case Class::bit_field:
            details = list(type.order, type.bit_offset, type.precision, type.is_signed);
            break;
        case Class::floating_point:
            details = list(type.order, type.bit_offset, type.precision, bits.sign_position,
                           bits.exponent_position, bits.exponent_bits, bits.mantissa_position,
                           bits.mantissa_bits, bits.exponent_bias, bits.has_implied_one);
            break;
        case Class::string:
        case Class::variable_string:
            details = list(type.padding, type.is_utf8);
            break;
        case Class::opaque:
            details = json(type.tag);
            break;
        case Class::compound:
            details = each(type.members, [&](const Datatype::Member& member) {
                return list(member.name, unless_pointers(member.offset), type_json(member.type));
            });
            break;
        case Class::enumeration:
            details = each(type.enumerators, [](const Datatype::Enumerator& enumerator) {
                return list(enumerator.name, enumerator.value);
            });
            break;
        case Class::array:
            details = json(type.shape);
            break;
        default:
            break;
    }
    return list(type.type_class, unless_pointers(type.size), details,
                type.base ? type_json(*type.base) : Json());
}

Json space_json(const decode::Dataspace& space) {
    return space.is_null ? Json() : list(space.shape, space.max_shape);
}

Json selection_json(const decode::Selection& selection) {
    if (selection.kind == decode::Selection::Kind::regular) {
        return list("regular", selection.start, selection.stride, selection.count, selection.block);
    }
    return list(selection.kind,
                each(selection.boxes, [](const Box& box) { return list(box.offset, box.shape); }));
}

class Dumper {
public:
    Dumper(const decode::Source& source, const decode::File& file, const DumpOptions& options)
        : source_(source), file_(file), options_(options) {}

    Json run() {
        const decode::Place root = root_of(file_);
        List objects;
        List links;
        std::set<std::uint64_t> seen = {root.address};
        objects.add(guarded("", decode::Object(file_, root.address)));
        // Depth first and by name. What is still to come lies here, the next at the end.
        std::vector<std::pair<std::string, decode::Link>> waiting;
        const auto enter = [&](const std::string& prefix, std::uint64_t group) {
            const std::vector<decode::Link> members = decode::Group::at(file_, group)->links();
            for (const decode::Link& link : std::views::reverse(members)) {
                waiting.emplace_back(prefix + std::string(link.name), link);
            }
        };
        for (enter("", root.address); !waiting.empty();) {
            const auto [path, link] = std::move(waiting.back());
            waiting.pop_back();
            const std::optional<decode::Place> end = resolve(root, path);
            links.add(list(path, link.kind, link.file, link.path, link.creation_order,
                           end ? json(end->address) : Json()));
            if (link.kind == decode::Link::Kind::hard && seen.insert(link.address).second) {
                const decode::Object object(file_, link.address);
                objects.add(guarded(path, object));
                if (object.kind() == decode::Object::Kind::group) {
                    enter(path + '/', link.address);
                }
            }
        }
        return list(links.finish(), objects.finish());
    }

private:
    Json guarded(std::string_view path, const decode::Object& object) {
        try {
            if (options_.checks_lookups && !lookups_agree(object)) {
                throw std::logic_error("finding and listing disagree in /" + std::string(path));
            }
            return object_json(path, object);
        } catch (const FormatError& error) {
            if (!options_.on_error) {
                throw;
            }
            options_.on_error(error);
            return {};
        }
    }

    Json object_json(std::string_view path, const decode::Object& object) {
        Json content;
        if (object.kind() == decode::Object::Kind::dataset) {
            content = dataset_json(read_dataset(object));
        } else if (object.kind() == decode::Object::Kind::committed_type) {
            content = type_json(datatype_of(object));
        }
        const Json attributes = each(attributes_of(object), [&](const decode::Attribute& one) {
            const auto [type, space, elements] = one.contents();
            return list(one.name(), one.creation_order(), type_json(type), space_json(space),
                        values_json(type, elements.bytes));
        });
        return list(path, object.kind(), object.comment(), attributes, content);
    }

    Json dataset_json(const decode::Dataset& dataset) {
        const Datatype& type = dataset.type;
        if (is_stored_natively(type, native_type(type)) && has_pointers(type)) {
            throw std::logic_error("a type with pointers counts as native");
        }
        const Json filters = each(dataset.filters.pipeline, [](const Filter& filter) {
            return list(static_cast<unsigned>(filter.id), filter.optional,
                        each(filter.parameters, std::identity()));
        });
        const auto elements = stored_elements(source_, file_, dataset, options_.value_bytes);
        return list(type_json(type), space_json(dataset.space), filters,
                    dataset.fill.is_never_written,
                    has_pointers(type) ? Json() : json(dataset.fill.element.bytes),
                    layout_json(dataset), elements ? values_json(type, *elements) : Json());
    }

    Json layout_json(const decode::Dataset& dataset) {
        const decode::Layout& layout = dataset.layout;
        if (const auto* const contiguous = std::get_if<decode::Contiguous>(&layout)) {
            return list("contiguous", contiguous->position);
        }
        if (const auto* const chunked = std::get_if<decode::Chunked>(&layout)) {
            List chunks;
            decode::ChunkIndex(file_, dataset)
                .for_each([&](const Shape& offset, const codec::ChunkLocation& chunk) {
                    chunks.add(list(offset, chunk.address, chunk.size, chunk.skipped));
                });
            return list("chunked", chunked->shape, chunked->index, chunks.finish());
        }
        if (const auto* const mapped = std::get_if<decode::Virtual>(&layout)) {
            return list("virtual", each(read_mappings(file_, *mapped), [](const auto& one) {
                            return list(one.file, one.dataset, selection_json(one.source),
                                        selection_json(one.target));
                        }));
        }
        if (const auto* const raw = std::get_if<decode::RawFiles>(&layout)) {
            return list("raw", each(raw->parts, [](const decode::RawFiles::Part& part) {
                            return list(part.name, part.position, part.size);
                        }));
        }
        return list("compact");
    }

    Json values_json(const Datatype& type, ByteSpan elements) {
        if (!has_pointers(type)) {
            return json(elements);
        }
        List values;
        for (std::size_t at = 0; at < elements.size(); at += type.size) {
            values.add(pointers_json(type, elements.subspan(at, type.size)));
        }
        return values.finish();
    }

    Json pointers_json(const Datatype& type, ByteSpan element) {
        if (type.type_class == Class::reference) {
            return json(referenced_object(file_, type, element));
        }
        if (type.type_class == Class::compound) {
            return each(type.members, [&](const Datatype::Member& member) {
                return values_json(member.type, element.subspan(member.offset, member.type.size));
            });
        }
        if (type.type_class == Class::array || type.type_class == Class::enumeration) {
            return values_json(*type.base, element);
        }
        const decode::Piece value = variable_length_value(file_, type, element);
        // In a hostile file, all elements may lead to one large value.
        followed_bytes_ += value.bytes.size();
        if (followed_bytes_ > 4 * source_.size()) {
            return {};
        }
        return type.base ? values_json(*type.base, value.bytes)
                         : json(decode::text_before_zero(value.bytes));
    }

    const decode::Source& source_;
    const decode::File& file_;
    const DumpOptions& options_;
    std::uint64_t followed_bytes_ = 0;
};

}  // namespace

std::string dump(const decode::Source& source, const decode::File& file,
                 const DumpOptions& options) {
    return Dumper(source, file, options).run().text;
}

std::string dump(const std::shared_ptr<const decode::Source>& source, const DumpOptions& options) {
    return dump(*source, decode::File(source), options);
}

}  // namespace test
