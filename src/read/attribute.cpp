#include "read/attribute.hpp"

#include "base/limits.hpp"
#include "base/message.hpp"
#include "format/decode/native_type.hpp"
#include "format/header.hpp"
#include "read/memory.hpp"
#include "read/no_traps.hpp"
#include "read/reuse_list.hpp"
#include "read/scales.hpp"

namespace cistern::reader {
namespace {

bool is_text(const decode::Datatype& type) {
    return type.type_class == decode::Datatype::Class::string ||
           type.type_class == decode::Datatype::Class::variable_string;
}

}  // namespace

std::vector<std::string> attribute_names(const Entry& entry, PathStart start) {
    std::vector<std::string> names;
    names.reserve(entry.attributes().size());
    for (const decode::Attribute& attribute : entry.attributes()) {
        names.emplace_back(attribute.name());
    }
    if (start == PathStart::iteration) {
        std::erase(names, reuse_attribute);
        std::erase(names, format::run_attribute);
        drop_scale_attributes(names, entry.object());
    }
    return names;
}

Attribute Attribute::of(const Entry& entry, std::string_view name) {
    validate_attribute_name(name);
    const std::optional<decode::Attribute> found = entry.find_attribute(name);
    if (!found) {
        throw NotFoundError("there is no such attribute");
    }
    return {entry.object().file(), *found};
}

AttributeInfo Attribute::info() const {
    return {contents_.space.shape, decode::native_type(contents_.type)};
}

bool Attribute::is_empty_text() const noexcept {
    return contents_.space.is_null && is_text(contents_.type);
}

void Attribute::read(const detail::Sink& sink, bool single) const {
    const auto& [stored, space, elements] = contents_;
    if (elements.bytes.size() > limits::attribute_bytes) {
        throw UnsupportedError(concat("expected at most ", limits::attribute_bytes,
                                      " bytes, found ", space.shape, " of ", stored.size, " each"));
    }
    // Array types are taken apart on both sides, unless the array is a string's place.
    const decode::Datatype& part = innermost(stored);
    const Wanted wanted = sink.type && !is_text(part) ? flatten(*sink.type).element : sink.type;
    const bool is_verbatim = wanted == decode::native_type(part) && is_native(part, *wanted);
    const Converter convert = is_verbatim ? Converter() : make_converter(file_, part, wanted);
    if (single && is_empty_text()) {
        sink.resize(1);
        return;
    }

    const std::size_t parts = elements.bytes.size() / part.size;
    const std::size_t parts_each = size_of(sink.type) / size_of(wanted);
    if (single ? parts != parts_each : parts % parts_each != 0) {
        throw MismatchError(concat("expected ", single ? "" : "a multiple of ", parts_each,
                                   parts_each == 1 ? " value" : " values", ", found ", parts));
    }
    sys::check_memory(parts, size_of(wanted));
    auto* const to = static_cast<std::byte*>(sink.resize(parts / parts_each));
    if (is_verbatim) {
        std::ranges::copy(elements.bytes, to);
    } else if (parts > 0) {
        const NoTraps no_traps;
        convert({elements.bytes.data(), part.size, to, size_of(wanted), parts});
    }
}

std::size_t Attribute::examine() const {
    const auto& [stored, space, elements] = contents_;
    std::atomic<std::size_t> longest_text = 0;
    if (space.elements > 0 && points_to_heap(stored)) {
        make_examiner(file_, stored, longest_text)(
            {elements.bytes.data(), stored.size, nullptr, 0, space.elements});
    }
    return longest_text;
}

Value Attribute::value() const {
    if (is_empty_text()) {
        return to_value(std::string());
    }
    const auto& [stored, space, elements] = contents_;
    Value value{plain_type(decode::native_type(stored), examine()), space.shape, {}};
    const bool is_number = stored.type_class == decode::Datatype::Class::integer ||
                           stored.type_class == decode::Datatype::Class::floating_point;
    if (is_number && space.elements == 1 && is_native(stored, value.type)) {  // Most are such.
        value.bytes.assign(elements.bytes.begin(), elements.bytes.end());
        return value;
    }
    const Type part = flatten(value.type).element;
    read({part,
          [&](std::size_t count) {
              value.bytes.resize(count * part.size());
              return value.bytes.data();
          }},
         false);
    return value;
}

std::vector<std::string> own_texts(const decode::Object& object, std::string_view name) {
    const std::optional<decode::Attribute> attribute = decode::find_attribute(object, name);
    if (!attribute) {
        return {};
    }
    const auto [type, space, elements] = attribute->contents();
    if (type.type_class != decode::Datatype::Class::string || space.elements == 0) {
        throw FormatError(
            concat("the attribute ", quote(name), " is damaged: it holds no strings of one size"));
    }
    std::vector<std::string> texts;
    for (std::size_t start = 0; start < elements.bytes.size(); start += type.size) {
        texts.emplace_back(decode::text_before_zero(elements.bytes.subspan(start, type.size)));
    }
    return texts;
}

std::string single_text(const decode::Object& object, std::string_view name) {
    const std::optional<decode::Attribute> found = decode::find_attribute(object, name);
    if (!found) {
        return {};
    }
    const decode::Attribute::Contents contents = found->contents();
    return is_text(contents.type) && contents.space.elements == 1
               ? Attribute(object.file(), *found).read<std::string>().front()
               : std::string();
}

}  // namespace cistern::reader
