#include "conventions/stack/layers.hpp"

#include "base/cast.hpp"
#include "base/failure.hpp"
#include "base/layout/chunk_grid.hpp"
#include "base/message.hpp"
#include "base/reserved.hpp"
#include "conventions/description/attributes.hpp"
#include "conventions/description/patience.hpp"
#include "conventions/stack/types.hpp"

#include <cmath>
#include <set>

namespace cistern::stack {
namespace {

using description::Span;

Type merged_type(const std::string& path, const Type& left, const Type& right, bool takes_nan) {
    const std::optional<Type> common = common_type(left, right, takes_nan);
    if (!common) {
        refuse_unlike(path, concat("the types ", left, " and ", right));
    }
    return *common;
}

/// The variable's type, with the length of the longest text that it has in these iterations.
Type measured_type(const Span<Variable>& span, const Files& files) {
    constexpr std::uint64_t texts_at_a_time = 4096;
    const Variable& variable = *span.value;
    const Box whole{Shape::filled(variable.shape.size(), 0), variable.shape};
    const std::vector<Box> slabs = variable.shape.elements() <= texts_at_a_time
                                       ? std::vector{whole}
                                       : layout::slabs_of(whole, texts_at_a_time);
    std::optional<Type> type;
    for (std::size_t place = span.begin; place < span.end; ++place) {
        const Reader reader = detail::reopen_latest(files.origins[place]);
        for (const Box& slab : slabs) {
            const Type found = reader.read_value(variable.path, slab).type;
            type = merged_type(variable.path, type.value_or(found), found, false);
        }
    }
    return *type;
}

bool is_unsigned(const Variable& variable) {
    return variable.type.kind() == Type::Kind::signed_integer &&
           description::text_of(variable.attributes, "_Unsigned") == "true";
}

/// Nothing if it holds no numbers, or one that `type` cannot hold.
std::optional<Value> as_numbers(const Value& value, const Type& type) {
    std::optional<Value> numbers;
    Outcome ignored;
    if (is_number(value.type) && is_number(type)) {
        attempt(ignored, [&] { numbers = converted(value, type); });
    }
    return numbers;
}

/// The elements that stand for none, each once, as the variable stores them. Programs often mark
/// single-precision data with an attribute of double precision.
std::vector<Value> marks_of(const Variable& variable) {
    std::vector<Value> marks;
    for (const Value& given : variable.missing) {
        for (auto first = given.bytes.begin(); first != given.bytes.end();) {
            const auto end = first + static_cast<std::ptrdiff_t>(given.type.size());
            const auto mark =
                as_numbers({given.type, {}, {std::exchange(first, end), end}}, variable.type);
            if (mark && std::ranges::count(marks, *mark) == 0) {
                marks.push_back(*mark);
            }
        }
    }
    return marks;
}

bool are_packed_alike(const Variable& left, const Variable& right) {
    return left.scale_factor == right.scale_factor && left.add_offset == right.add_offset &&
           is_unsigned(left) == is_unsigned(right) && marks_of(left) == marks_of(right);
}

Unpacking unpacking_of(const Variable& variable) {
    if (variable.path.empty()) {
        return {variable.axes[0].ruler->spacing, variable.axes[0].ruler->origin};
    }
    Unpacking unpacking{variable.scale_factor * variable.unit_si,
                        variable.add_offset * variable.unit_si};
    if (is_unsigned(variable)) {
        unpacking.wrap = std::ldexp(1.0, static_cast<int>(8 * variable.type.size()));
    }
    for (const Value& mark : marks_of(variable)) {
        unpacking.missing.push_back(numbers_in(mark).front());
    }
    return unpacking;
}

/// Decides on the array's type and padding. Returns whether its numbers are unpacked.
bool choose_form(const Track<Variable>& track, Values::State& state) {
    const Variable& first = *track.front().value;
    const std::vector<Value> marks = marks_of(first);
    std::size_t full_places = 0;
    bool unpacks = false;
    for (const auto& [begin, end, variable] : track) {
        full_places += variable->shape == state.shape ? end - begin : 0;
        state.type = merged_type(first.path, state.type, variable->type, false);
        unpacks = unpacks || variable->path.empty() || variable->unit_si != 1 ||
                  !are_packed_alike(first, *variable);
    }
    const bool is_padded = state.has_places && full_places < state.files->origins.size();
    if (is_padded && (marks.empty() || unpacks)) {
        state.type = merged_type(first.path, state.type, state.type, true);
    }
    unpacks = unpacks || (is_unsigned(first) && state.type != first.type);
    if (!unpacks || !is_number(part_of(state.type))) {
        state.padding = marks.empty() ? nan_of(state.type) : marks.front().bytes;
        return false;
    }
    const bool is_complex = state.type.kind() == Type::Kind::complex;
    state.type = is_complex ? type_of<std::complex<double>>() : type_of<double>();
    state.padding = nan_of(state.type);
    return true;
}

/// `_FillValue` gets the first mark, and `missing_value` the others, in the variable's type.
void state_marks(const Variable& variable, AttributeHistory& attributes) {
    const std::vector<Value> marks = marks_of(variable);
    const bool had_missing_value = variable.attributes.contains("missing_value");
    const bool has_fill_value = variable.attributes.contains("_FillValue") || !had_missing_value;
    attributes.erase("_FillValue");
    attributes.erase("missing_value");
    if (marks.empty()) {
        return;
    }
    if (has_fill_value) {
        attributes.constant.emplace("_FillValue", marks.front());
    }
    const std::size_t first = has_fill_value && marks.size() > 1 ? 1 : 0;
    if (had_missing_value || marks.size() > 1) {
        Value others{
            variable.type, marks.size() - first > 1 ? Shape{marks.size() - first} : Shape{}, {}};
        for (const Value& mark : std::span(marks).subspan(first)) {
            others.bytes.insert(others.bytes.end(), mark.bytes.begin(), mark.bytes.end());
        }
        attributes.constant.emplace("missing_value", std::move(others));
    }
}

/// An attribute on which the meaning of all values depends. An iteration need not repeat it.
void state_once(const Track<Variable>& track, const std::string& name,
                const std::function<std::string(const Variable&)>& text_in,
                AttributeHistory& attributes) {
    std::string stated;
    for (const Span<Variable>& span : track) {
        const std::string text = text_in(*span.value);
        if (!text.empty() && !stated.empty() && text != stated) {
            refuse_unlike(span.value->path,
                          concat("the ", name, ' ', quote(stated), " and ", quote(text)));
        }
        stated = text.empty() ? stated : text;
    }
    if (!stated.empty()) {
        attributes.erase(name);
        attributes.constant.emplace(name, to_value(stated));
    }
}

/// As a constant of openPMD is.
bool is_held_by_attributes(const Span<Variable>& span) {
    const auto value = span.value->attributes.find("value");
    return span.value->constant && value != span.value->attributes.end() &&
           value->second.bytes == span.value->constant->bytes;
}

AttributeHistory attributes_for(const Track<Variable>& track, const Type& type, bool is_unpacked) {
    Track<Attributes> own;
    for (const auto& [begin, end, variable] : track) {
        own.push_back({begin, end, {variable, &variable->attributes}});
    }
    AttributeHistory attributes = history_of(own);
    const Variable& first = *track.front().value;
    if (is_number(part_of(type))) {
        for (const char* const name : {"scale_factor", "add_offset", "_Unsigned"}) {
            attributes.erase(name);
            if (const auto found = first.attributes.find(name);
                !is_unpacked && found != first.attributes.end()) {
                attributes.constant.insert(*found);
            }
        }
    }
    if (is_unpacked) {
        for (const char* const name :
             {"_FillValue", "missing_value", "valid_range", "valid_min", "valid_max"}) {
            attributes.erase(name);  // They are stated in packed numbers.
        }
    } else if (is_number(type)) {
        state_marks(first, attributes);
    }
    if (std::ranges::any_of(track, is_held_by_attributes)) {
        attributes.erase("value");
        attributes.erase("shape");
    }
    const auto is_scaled = [](const Span<Variable>& span) { return span.value->unit_si != 1; };
    const bool has_factor = std::ranges::any_of(track, is_scaled);
    if (has_factor ? is_unpacked : !first.record.empty()) {
        attributes.erase("unitSI");
    }
    if (!has_factor || is_unpacked) {
        state_once(track, "units", &Variable::units, attributes);
    }
    state_once(
        track, "calendar",
        [](const Variable& variable) {
            return description::text_of(variable.attributes, "calendar").value_or("");
        },
        attributes);
    return attributes;
}

}  // namespace

void refuse_unlike(const std::string& path, const std::string& what) {
    throw MismatchError(concat(quote(path), " has ", what, ", which no one array can hold; leave ",
                               "it out, as with xarray's drop_variables, or choose iterations"));
}

Variable variable_of(std::string path, Value values) {
    Variable variable{std::move(path), values.type, values.shape};
    for (const std::uint64_t length : variable.shape) {
        variable.axes.push_back({length});
    }
    variable.constant = std::move(values);
    return variable;
}

Track<Variable> as_arrays(const Track<Variable>& track, const Files& files) {
    Track<Variable> arrays = track;
    for (Span<Variable>& span : arrays) {
        const Variable& given = *span.value;
        Type type = has_part(given.type, Type::Kind::variable_string)
                        ? description::despite_commits([&] { return measured_type(span, files); })
                        : merged_type(given.path, given.type, given.type, false);
        if (type != given.type || type.kind() == Type::Kind::array) {
            Variable variable = given;
            std::vector<std::uint64_t> extents(given.shape.begin(), given.shape.end());
            for (; type.kind() == Type::Kind::array; type = Type(type.element())) {
                for (const std::uint64_t length : type.shape()) {
                    extents.push_back(length);
                    variable.axes.push_back({length, {}, description::Axis::Kind::component});
                }
            }
            variable.type = type;
            variable.shape = extents;
            variable.shape.validate("the shape with that of an element");
            span.value = std::make_shared<const Variable>(std::move(variable));
        }
        if (const Shape& first = arrays.front().value->shape;
            span.value->shape.size() != first.size()) {
            refuse_unlike(span.value->path,
                          concat("shapes such as ", first, " and ", span.value->shape));
        }
    }
    return arrays;
}

void AttributeHistory::erase(const std::string& name) {
    constant.erase(name);
    changing.erase(name);
}

void AttributeHistory::overwrite(AttributeHistory other) {
    for (auto& [name, value] : other.constant) {
        erase(name);
        constant.emplace(name, std::move(value));
    }
    for (auto& [name, track] : other.changing) {
        erase(name);
        changing.emplace(name, std::move(track));
    }
}

AttributeHistory history_of(const Track<Attributes>& track) {
    AttributeHistory history;
    if (track.empty()) {
        return history;
    }
    history.constant = *track.front().value;
    for (const Span<Attributes>& span : track) {
        std::erase_if(history.constant, [&](const auto& entry) {
            const auto found = span.value->find(entry.first);
            return found == span.value->end() || found->second != entry.second;
        });
    }
    std::set<std::string_view> lists;  // The others have one element, whatever their shape.
    for (const Span<Attributes>& span : track) {
        for (const auto& [name, value] : *span.value) {
            if (value.shape.elements() != 1) {
                lists.insert(name);
            }
        }
    }
    for (const auto& [begin, end, attributes] : track) {
        for (const auto& [name, value] : *attributes) {
            if (history.constant.contains(name)) {
                continue;
            }
            Value squeezed = value;
            squeezed.shape = lists.contains(name) ? value.shape : Shape();
            history.changing[name].push_back(
                {begin, end, std::make_shared<const Variable>(variable_of('@' + name, squeezed))});
        }
    }
    // Outside an iteration, a reader also lists those that only serve HDF5, netCDF or Cistern.
    for (const auto& [name, value] : *track.front().value) {
        if (is_reserved_attribute(name, &value)) {
            history.erase(name);
            history.erase(name == "CLASS" ? "NAME" : name);
        }
    }
    return history;
}

Piled pile_up(const Track<Variable>& track, const Shape& shape, bool has_places,
              std::shared_ptr<const Files> files) {
    Values::State state{std::move(files), has_places, track.front().value->type, shape};
    const bool unpacks = choose_form(track, state);
    for (const auto& [begin, end, variable] : track) {
        Layer layer{begin,          end,           Layer::Source::dataset, variable->shape,
                    variable->type, variable->path};
        if (variable->constant) {
            layer.source = Layer::Source::memory;
            layer.bytes =
                converted({variable->type, {}, variable->constant->bytes}, state.type).bytes;
        } else if (variable->path.empty()) {
            layer.source = Layer::Source::ruler;
        } else {
            layer.meaning = fingerprint(*variable);
        }
        if (unpacks) {
            layer.unpacking = unpacking_of(*variable);
        }
        state.layers.push_back(std::move(layer));
        if (!has_places) {
            break;
        }
    }
    AttributeHistory attributes = attributes_for(track, state.type, unpacks);
    return {std::make_shared<const Values::State>(std::move(state)), std::move(attributes)};
}

}  // namespace cistern::stack
