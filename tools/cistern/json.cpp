#include "json.hpp"

#include "contents.hpp"

#include <nlohmann/json.hpp>

#include <cmath>
#include <iostream>

namespace cistern::program {
namespace {

Json json_of(const Number& number) {
    const double* const real = std::get_if<double>(&number);
    if (real != nullptr && std::isnan(*real)) {
        return "nan";
    }
    if (real != nullptr && std::isinf(*real)) {
        return *real > 0 ? "inf" : "-inf";
    }
    return std::visit([](auto value) { return Json(value); }, number);
}

Json json_of(const Shape& shape) { return std::vector<std::uint64_t>(shape.begin(), shape.end()); }

template <class T>
Json or_null(const std::optional<T>& value) {
    if constexpr (std::same_as<T, Number>) {
        return value ? json_of(*value) : Json();
    } else {
        return value ? Json(*value) : Json();
    }
}

Json json_of(const Type& type, const std::byte* element);

/// Nests the elements along the axes from `axis` on, and moves `next` past them.
Json json_of(const Type& type, const Shape& shape, const std::byte*& next, std::size_t axis = 0) {
    if (axis == shape.size()) {
        return json_of(type, std::exchange(next, next + type.size()));
    }
    Json list = Json::array();
    for (std::uint64_t i = 0; i < shape[axis] && shape.elements() != 0; ++i) {
        list.push_back(json_of(type, shape, next, axis + 1));
    }
    return list;
}

Json json_of(const Type& type, const std::byte* element) {
    switch (type.kind()) {
        case Type::Kind::boolean:
            return *element != std::byte{0};
        case Type::Kind::string: {
            const std::string_view padded(reinterpret_cast<const char*>(element), type.size());
            return padded.substr(0, padded.find('\0'));
        }
        case Type::Kind::array:
            return json_of(type.element(), type.shape(), element);
        case Type::Kind::complex:
        case Type::Kind::compound: {
            Json members = Json::object();
            for (const Field& field : members_of(type)) {
                members[field.name] = json_of(field.type, element + field.offset_bytes);
            }
            return members;
        }
        default:
            return or_null(number_at(type, element));
    }
}

Json json_of(const Value& value) {
    const std::byte* next = value.bytes.data();
    return json_of(value.type, value.shape, next);
}

Json json_of(const StoredFile& file) {
    Json json = {{"iteration", or_null(file.iteration)},
                 {"file", file.file.string()},
                 {"bytes", file.bytes},
                 {"modified", file.modified}};
    if (file.is_sealed) {
        json["sealed"] = *file.is_sealed;
    }
    if (!file.fault.empty()) {
        json["fault"] = file.fault;
    }
    return json;
}

Json json_of(const LinkInfo& link) {
    constexpr std::array kinds = {"hard", "soft", "external"};
    const auto text_or_null = [](const std::string& text) {
        return text.empty() ? Json() : Json(text);
    };
    return {{"name", link.path},
            {"kind", kinds.at(static_cast<std::size_t>(link.kind))},
            {"destination", text_or_null(link.destination)},
            {"remark", text_or_null(problem_of(link))}};
}

Json json_of(const DatasetInfo& info) {
    return {{"shape", json_of(info.shape)},
            {"type", info.type.name()},
            {"chunks", info.chunks.empty() ? Json() : json_of(info.chunks)},
            {"codec", codec_of(info)},
            {"checksum", has_checksum(info)},
            {"resizable", info.resizable},
            {"stored_bytes", info.stored_bytes},
            {"ratio", or_null(ratio_of(info))}};
}

Json json_of(const Statistics& row) {
    return {{"iteration", or_null(row.iteration)},
            {"name", row.name},
            {"count", row.count},
            {"nan", row.nans},
            {"missing", row.missing.value_or(0)},
            {"min", or_null(row.min)},
            {"max", or_null(row.max)},
            {"mean", or_null(row.mean)}};
}

Json json_of(const CheckReport::Finding& finding) {
    return {{"file", finding.file.string()},
            {"object", finding.object.empty() ? Json() : Json(finding.object)},
            {"message", finding.message}};
}

Json json_of(const RepackedFile& file) {
    return {{"file", file.file.string()},
            {"output", file.output.string()},
            {"bytes_before", file.bytes_before},
            {"bytes_after", file.bytes_after}};
}

template <class T>
Json list_of(const std::vector<T>& items) {
    Json list = Json::array();
    for (const T& item : items) {
        list.push_back(json_of(item));
    }
    return list;
}

void emit(const Json& json) { std::cout << dump(json, 2) << '\n'; }

}  // namespace

Json json_of(const std::vector<Attribute>& attributes) {
    Json all = Json::object();
    for (const Attribute& attribute : attributes) {
        all[attribute.name] = {{"type", attribute.info.type.name()},
                               {"shape", json_of(attribute.info.shape)},
                               {"value", attribute.value ? json_of(*attribute.value) : Json()}};
    }
    return all;
}

std::string dump(const Json& json, int indent) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string json_text(const Value& value) { return dump(json_of(value)); }

void print_json(const SeriesListing& listing) {
    Json series = Json::array();
    for (const SeriesListing::Entry& entry : listing.series) {
        series.push_back({{"name", entry.name}, {"iterations", list_of(entry.iterations)}});
    }
    emit({{"series", std::move(series)},
          {"files", list_of(listing.files)},
          {"leftovers", list_of(listing.leftovers)},
          {"set_aside", list_of(listing.set_aside)}});
}

void print_json(const FileListing& listing) {
    Json json = {{"file", listing.file.string()},
                 {"iteration", or_null(listing.iteration)},
                 {"sealed", listing.is_sealed}};
    for (const char* const list : {"datasets", "groups", "types", "links"}) {
        json[list] = Json::array();
    }
    for (const auto& [link, dataset, attributes, changes] : listing.entries) {
        const bool is_object = problem_of(link).empty();
        if (!is_object || link.kind != LinkInfo::Kind::hard) {
            json["links"].push_back(json_of(link));
        }
        if (is_object) {
            Json object = dataset ? json_of(*dataset) : Json::object();
            object["name"] = link.path;
            for (const auto& [key, value] : changes) {
                object[key] = json_of(value);
            }
            object["attributes"] = json_of(attributes);
            const bool is_group = link.target == LinkInfo::Target::group;
            json[dataset ? "datasets" : is_group ? "groups" : "types"].push_back(std::move(object));
        }
    }
    emit(json);
}

void print_json(const std::optional<StoredFile>& latest) {
    emit(latest ? json_of(*latest) : Json());
}

void print_json(const std::vector<Statistics>& rows) { emit(list_of(rows)); }

void print_json(const CheckReport& report) {
    emit({{"files", report.files},
          {"datasets", report.datasets},
          {"with_checksum", report.with_checksum},
          {"stored_bytes", report.stored_bytes},
          {"unsealed", std::vector<std::string>(report.unsealed.begin(), report.unsealed.end())},
          {"damaged", list_of(report.damaged)},
          {"unreadable", list_of(report.unreadable)},
          {"skipped", list_of(report.skipped)}});
}

void print_json(const std::vector<RepackedFile>& files) { emit(list_of(files)); }

void print_json(const PruneReport& report) {
    emit({{"dry_run", report.dry_run},
          {"iterations", list_of(report.iterations)},
          {"leftovers", list_of(report.leftovers)}});
}

}  // namespace cistern::program
