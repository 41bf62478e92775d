#include "hdf5/text_attribute.hpp"

#include "base/message.hpp"
#include "hdf5/space.hpp"

#include <cistern/error.hpp>

#include <optional>

namespace cistern::h5 {
namespace {

constexpr std::string_view read_text_action = "read the attribute";
constexpr std::string_view write_text_action = "write the attribute";

/// Nothing if the attribute holds anything else.
std::optional<std::vector<std::string>> texts_in(hid_t object, const char* name) {
    const Attribute attribute(check(H5Aopen(object, name, H5P_DEFAULT), read_text_action, name));
    const Datatype type(check(H5Aget_type(attribute), read_text_action, name));
    const std::size_t size = H5Tget_size(type);
    const std::uint64_t count =
        shape_of(Space(check(H5Aget_space(attribute), read_text_action, name))).elements();
    if (H5Tget_class(type) != H5T_STRING || H5Tis_variable_str(type) != 0 || size == 0 ||
        count == 0 || count > H5Aget_storage_size(attribute) / size) {
        return std::nullopt;
    }
    std::string bytes(count * size, '\0');
    check(H5Aread(attribute, type, bytes.data()), read_text_action, name);
    std::vector<std::string> texts;
    for (std::size_t start = 0; start < bytes.size(); start += size) {
        const std::string_view padded = std::string_view(bytes).substr(start, size);
        texts.emplace_back(padded.substr(0, padded.find('\0')));
    }
    return texts;
}

}  // namespace

bool has_attribute(hid_t object, const char* name) {
    return check(H5Aexists(object, name), read_text_action, name) > 0;
}

std::vector<std::string> read_texts(hid_t object, const char* name) {
    if (!has_attribute(object, name)) {
        return {};
    }
    std::optional<std::vector<std::string>> texts = texts_in(object, name);
    if (!texts) {
        throw FormatError(
            concat("the attribute ", quote(name), " is damaged: it holds no strings of one size"));
    }
    return std::move(*texts);
}

std::string read_single_text(hid_t object, const char* name) {
    const auto texts = has_attribute(object, name) ? texts_in(object, name) : std::nullopt;
    return texts && texts->size() == 1 ? texts->front() : std::string();
}

void add_c_string(hid_t object, const char* name, const std::string& text) {
    const Datatype type(check(H5Tcopy(H5T_C_S1), write_text_action, name));
    check(H5Tset_size(type, text.size() + 1), write_text_action, name);
    const Attribute attribute(
        check(H5Acreate2(object, name, type, make_space({}), H5P_DEFAULT, H5P_DEFAULT),
              write_text_action, name));
    check(H5Awrite(attribute, type, text.c_str()), write_text_action, name);
}

}  // namespace cistern::h5
