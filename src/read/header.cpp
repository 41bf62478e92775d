#include "read/header.hpp"

#include "base/message.hpp"
#include "format/decode/group.hpp"
#include "format/header.hpp"
#include "read/attribute.hpp"

#include <cistern/version.hpp>

#include <algorithm>
#include <charconv>

namespace cistern::reader {
namespace {

/// Null if there is none.
std::shared_ptr<const decode::Group> data_group(const File& file) {
    const std::optional<decode::Place> data = reader::resolve(decode::root_of(file), "data");
    return data ? decode::Group::at(*data->file, data->address) : nullptr;
}

/// The number that `text` starts with; 0 if there is none.
std::uint64_t leading_number(std::string_view text) {
    std::uint64_t number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
}

/// 0 unless the attribute holds a single value.
double stated_number(const decode::Object& header, std::string_view name) {
    const std::optional<decode::Attribute> found = decode::find_attribute(header, name);
    try {
        const std::vector<double> values =
            found ? Attribute(header.file(), *found).read<double>() : std::vector<double>();
        return values.size() == 1 ? values.front() : 0;
    } catch (const MismatchError&) {
        throw FormatError(concat("the attribute ", quote(name), " is damaged: it holds no number"));
    }
}

}  // namespace

std::vector<std::uint64_t> iterations_in(const File& file) {
    const std::shared_ptr<const decode::Group> data = data_group(file);
    std::vector<std::string_view> names;
    const std::vector<decode::Link> links = data ? data->links() : std::vector<decode::Link>();
    std::ranges::transform(links, std::back_inserter(names), &decode::Link::name);
    return format::iterations_among(names);
}

std::optional<std::string> find_iteration(const File& file, std::uint64_t id) {
    const std::shared_ptr<const decode::Group> data = data_group(file);
    return format::find_iteration(
        id, [&](const std::string& name) { return data && data->find(name).has_value(); });
}

std::optional<decode::Object> header_of(const File& file) {
    std::optional<decode::Object> header = object_at(decode::root_of(file), "header");
    if (header && header->kind() != decode::Object::Kind::group) {
        header.reset();
    }
    return header;
}

void check_format(const File& file) {
    const std::optional<decode::Object> header = header_of(file);
    if (!header) {
        return;
    }
    if (const double stated = stated_number(*header, "cisternFormat"); stated > format_version) {
        throw UnsupportedError(concat("it has cisternFormat ", stated, ", and Cistern ", version,
                                      " knows formats up to ", format_version));
    }
    if (const std::string stated = single_text(*header, "splashFormat");
        leading_number(stated) > format::splash_major) {
        throw UnsupportedError(concat("it has splashFormat ", quote(stated), ", and Cistern ",
                                      version, " knows formats up to ", format::splash_major,
                                      ".x"));
    }
}

std::vector<std::string> subfile_names(const File& file) {
    const std::optional<decode::Object> header = header_of(file);
    return header ? own_texts(*header, format::subfiles_attribute) : std::vector<std::string>();
}

}  // namespace cistern::reader
