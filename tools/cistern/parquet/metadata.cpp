#include "parquet/metadata.hpp"

#include "json.hpp"
#include "names.hpp"
#include "parquet/channel.hpp"
#include "terminal.hpp"

#include <cistern/error.hpp>

#include <nlohmann/json.hpp>

namespace cistern::program {
namespace {

using Section = std::map<std::string, std::vector<Attribute>>;

constexpr int metadata_version = 1;

std::vector<Type> number_types() {
    std::vector<Type> types{Type::boolean()};
    for (const std::size_t bytes : {1U, 2U, 4U, 8U}) {
        types.insert(types.end(), {Type::integer(bytes, true), Type::integer(bytes, false)});
        if (bytes > 1) {
            types.push_back(Type::floating_point(bytes));
        }
    }
    return types;
}

Json section_json(const Section& section) {
    Json json = Json::object();
    for (const auto& [path, attributes] : section) {
        std::vector<Attribute> kept;
        for (const Attribute& attribute : attributes) {
            if (attribute.value && column_type_name(attribute.value->type)) {
                kept.push_back(attribute);
                kept.back().info.type = attribute.value->type;
            } else {
                warn("left out the attribute " + in_quotes(attribute.name) + " of " +
                     in_quotes(path) + ", of type " + attribute.info.type.name());
            }
        }
        if (!kept.empty()) {
            json[path] = json_of(kept);
        }
    }
    return json;
}

void flatten(const Json& nested, std::size_t axes, std::vector<const Json*>& elements) {
    if (axes == 0) {
        elements.push_back(&nested);
        return;
    }
    for (const Json& inner : nested) {
        flatten(inner, axes - 1, elements);
    }
}

template <class T>
T parse_number(const Json& json) {
    if constexpr (std::floating_point<T>) {
        return static_cast<T>(json.is_string() ? std::stod(json.get<std::string>())
                                               : json.get<double>());
    } else {
        return json.is_boolean() ? static_cast<T>(json.get<bool>()) : json.get<T>();
    }
}

template <class T, class Parse>
Value to_list(const std::vector<const Json*>& elements, const Parse& parse) {
    std::vector<T> values;
    values.reserve(elements.size());
    for (const Json* const element : elements) {
        values.push_back(parse(*element));
    }
    return to_value(values);
}

Value parse_value(const Json& json) {
    const Shape shape = json.at("shape").get<std::vector<std::uint64_t>>();
    shape.validate("an attribute's shape");
    std::vector<const Json*> elements;
    flatten(json.at("value"), shape.size(), elements);
    const auto name = json.at("type").get<std::string>();
    std::optional<Value> value;
    if (name.starts_with("string")) {
        value = to_list<std::string>(elements,
                                     [](const Json& text) { return text.get<std::string>(); });
    } else {
        const Type type = column_type(name, 0);
        visit_number(type, [&]<class T>(T /*zero*/) {
            value = to_list<T>(elements, parse_number<T>);
            value->type = type;
        });
    }
    if (!value || elements.size() != shape.elements()) {
        throw FormatError("a value is not " + to_string(shape) + " of " + name);
    }
    value->shape = shape;
    return *value;
}

Section parse_section(const Json& json) {
    Section section;
    for (const auto& [path, attributes] : json.items()) {
        for (const auto& [name, attribute] : attributes.items()) {
            const Value value = parse_value(attribute);
            section[path].push_back({name, {value.shape, value.type}, value});
        }
    }
    return section;
}

std::uint64_t limb_count(const std::vector<Attribute>& attributes) {
    const auto found = std::ranges::find(attributes, "NumLimbs", &Attribute::name);
    if (found == attributes.end() || !found->value || found->info.shape.elements() != 1) {
        return 0;
    }
    const auto to_count = [](auto limbs) {
        return limbs > 0 ? static_cast<std::uint64_t>(limbs) : 0;
    };
    const auto number = number_at(found->value->type, found->value->bytes.data());
    return number ? std::visit(to_count, *number) : 0;
}

}  // namespace

std::optional<std::string> column_type_name(const Type& type) {
    if (type.kind() == Type::Kind::string || type.kind() == Type::Kind::variable_string) {
        return "string";
    }
    const bool is_known = std::ranges::count(number_types(), type) > 0;
    return is_known ? std::optional(type.name()) : std::nullopt;
}

Type column_type(const std::string& name, std::size_t bytes) {
    if (name == "string") {
        return Type::string(bytes);
    }
    for (const Type& type : number_types()) {
        if (type.name() == name) {
            return type;
        }
    }
    throw FormatError("there is no type " + in_quotes(name));
}

std::string to_json(const Metadata& metadata) {
    return dump({{"version", metadata_version},
                 {"groups", section_json(metadata.groups)},
                 {"datasets", section_json(metadata.datasets)}});
}

Metadata parse_metadata(const std::string& text) {
    if (text.empty()) {
        return {};
    }
    try {
        const Json json = Json::parse(text);
        if (json.at("version") != metadata_version) {
            throw FormatError("this release does not know its version");
        }
        return {parse_section(json.at("groups")), parse_section(json.at("datasets"))};
    } catch (const std::exception& error) {
        throw FormatError(std::string("cannot read the metadata \"cistern\": ") + error.what());
    }
}

bool concerns(const std::string& group, const std::vector<std::string>& chosen) {
    return chosen.empty() || std::ranges::any_of(chosen, [&](const std::string& name) {
               return is_within(group, name) || is_within(name, group);
           });
}

void require_all_limbs(const Metadata& metadata, const std::vector<std::string>& columns) {
    for (const auto& [group, attributes] : metadata.groups) {
        for (std::uint64_t limb = 0; limb < limb_count(attributes); ++limb) {
            const std::string name = joined_path(group, "Limb_" + std::to_string(limb));
            if (std::ranges::find(columns, name) == columns.end()) {
                throw UsageError("the big integers " + in_quotes(group) + " need the column " +
                                 in_quotes(name));
            }
        }
    }
}

}  // namespace cistern::program
