#include "hdf5/header.hpp"

#include "base/failure.hpp"
#include "base/message.hpp"
#include "format/header.hpp"
#include "hdf5/damaged.hpp"
#include "hdf5/file.hpp"
#include "hdf5/properties.hpp"
#include "hdf5/space.hpp"
#include "hdf5/types.hpp"

#include <cistern/error.hpp>

#include <algorithm>
#include <optional>

namespace cistern::h5 {
namespace {

constexpr std::string_view writing = "write the header's";
constexpr std::string_view reading = "read the header's";

Group require_group(hid_t file, const char* path) {
    if (has_link(file, path)) {
        return Group(check(H5Gopen2(file, path, H5P_DEFAULT), "open", path));
    }
    const Properties creation = make_properties(H5P_GROUP_CREATE);
    check(H5Pset_obj_track_times(creation, false), "create", path);
    return Group(check(H5Gcreate2(file, path, H5P_DEFAULT, creation, H5P_DEFAULT), "create", path));
}

/// The types of libSplash's header.
Datatype attribute_type(const format::Attribute& attribute) {
    if (attribute.null_terminated) {
        Datatype text(check(H5Tcopy(H5T_C_S1), writing, attribute.name));
        check(H5Tset_size(text, attribute.value.type.size()), writing, attribute.name);
        return text;
    }
    return to_hdf5(attribute.value.type);
}

/// Adds a single value, unless there is one of that name.
void add(hid_t header, const format::Attribute& wanted) {
    const char* const name = wanted.name.c_str();
    if (check(H5Aexists(header, name), writing, name) == 0) {
        const Datatype type = attribute_type(wanted);
        const Attribute attribute(
            check(H5Acreate2(header, name, type, make_space({}), H5P_DEFAULT, H5P_DEFAULT), writing,
                  name));
        check(H5Awrite(attribute, type, wanted.value.bytes.data()), writing, name);
    }
}

/// An attribute of the header, if it is there and holds a single value.
Attribute find(hid_t header, const char* name) {
    if (check(H5Aexists(header, name), reading, name) == 0) {
        return {};
    }
    Attribute attribute(check(H5Aopen(header, name, H5P_DEFAULT), reading, name));
    const Space space(check(H5Aget_space(attribute), reading, name));
    return H5Sget_simple_extent_npoints(space) == 1 ? std::move(attribute) : Attribute();
}

std::optional<std::int64_t> read_number(hid_t header, const char* name) {
    const Attribute attribute = find(header, name);
    if (!attribute.is_open()) {
        return std::nullopt;
    }
    std::int64_t value = 0;
    check(H5Aread(attribute, H5T_NATIVE_INT64, &value), reading, name);
    return value;
}

}  // namespace

std::string iteration_path(std::uint64_t id) { return "/data/" + std::to_string(id); }

std::vector<std::uint64_t> iterations_in(hid_t file) {
    const std::vector<std::string> names =
        has_group(file, "/data") ? link_names(file, "/data") : std::vector<std::string>();
    return format::iterations_among(std::vector<std::string_view>(names.begin(), names.end()));
}

std::optional<std::string> find_iteration(hid_t file, std::uint64_t id) {
    return format::find_iteration(
        id, [&](const std::string& name) { return has_link(file, "/data/" + name); });
}

void add_header(hid_t file, const std::vector<format::Attribute>& attributes) {
    const Group header = require_group(file, "/header");
    const Group data = require_group(file, "/data");
    for (const format::Attribute& attribute : attributes) {
        add(header, attribute);
    }
}

void set_max_id(hid_t file, std::int32_t id) {
    const Group header = require_group(file, "/header");
    if (const Attribute attribute = find(header, "max_id"); attribute.is_open()) {
        check(H5Awrite(attribute, H5T_NATIVE_INT32, &id), writing, "max_id");
    } else {
        add(header, {"max_id", to_value(id)});
    }
}

void write_header(hid_t file, std::uint64_t id, int ranks, bool compressed) {
    add_header(file, format::header_attributes(id, ranks, compressed));
    const std::int32_t max_id = format::saturated_id(id);
    if (read_number(require_group(file, "/header"), "max_id").value_or(max_id) < max_id) {
        set_max_id(file, max_id);
    }
}

void reset_max_id(hid_t file) {
    if (!has_group(file, "/header")) {
        return;
    }
    // Listing takes time in proportion to the iterations, and usually the highest one stays.
    const std::int64_t max_id = read_number(require_group(file, "/header"), "max_id").value_or(-1);
    if (max_id < 0 || !find_iteration(file, static_cast<std::uint64_t>(max_id))) {
        const std::vector<std::uint64_t> ids = iterations_in(file);
        set_max_id(file, ids.empty() ? -1 : format::saturated_id(ids.back()));
    }
}

std::string set_iteration_aside(hid_t file, std::uint64_t id) {
    const std::string from = find_iteration(file, id).value_or(iteration_path(id));
    require_group(file, "/damaged");
    std::string to = concat("/damaged/", id);
    for (int number = 2; has_link(file, to); ++number) {
        to = concat("/damaged/", id, '-', number);
    }
    allow_moving(file, from);
    check(H5Lmove(file, from.c_str(), file, to.c_str(), H5P_DEFAULT, H5P_DEFAULT), "move", from);
    return to;
}

}  // namespace cistern::h5
