#include "h5/header.hpp"

#include "core/decimal.hpp"
#include "core/message.hpp"
#include "h5/file.hpp"
#include "h5/space.hpp"
#include "h5/types.hpp"

#include <cistern/error.hpp>
#include <cistern/version.hpp>

#include <algorithm>
#include <charconv>
#include <limits>
#include <optional>

namespace cistern::h5 {
namespace {

constexpr std::string_view writing = "write the header's";
constexpr std::string_view reading = "read the header's";
constexpr std::uint64_t splash_major = 4;
constexpr std::size_t most_digits = 20;

/// The number that `text` starts with; 0 if there is none.
std::uint64_t leading_number(std::string_view text) {
    std::uint64_t number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
}

/// The iteration that a child of `/data` stands for. Some openPMD writers pad it with zeros.
std::optional<std::uint64_t> iteration_named(std::string_view name) {
    return name.size() <= most_digits ? parse_decimal(name) : std::nullopt;
}

std::vector<std::string> children_of_data(hid_t file) {
    return has_group(file, "/data") ? link_names(file, "/data") : std::vector<std::string>();
}

std::int32_t saturated(std::uint64_t id) {
    return static_cast<std::int32_t>(
        std::min<std::uint64_t>(id, std::numeric_limits<std::int32_t>::max()));
}

Group require_group(hid_t file, const char* path) {
    if (has_link(file, path)) {
        return Group(check(H5Gopen2(file, path, H5P_DEFAULT), "open", path));
    }
    const Properties creation(check(H5Pcreate(H5P_GROUP_CREATE), "create", path));
    check(H5Pset_obj_track_times(creation, false), "create", path);
    return Group(check(H5Gcreate2(file, path, H5P_DEFAULT, creation, H5P_DEFAULT), "create", path));
}

/// Adds a single value, unless there is one of that name.
void add(hid_t header, const char* name, hid_t type, const void* value) {
    if (check(H5Aexists(header, name), writing, name) == 0) {
        const Attribute attribute(
            check(H5Acreate2(header, name, type, make_space({}), H5P_DEFAULT, H5P_DEFAULT), writing,
                  name));
        check(H5Awrite(attribute, type, value), writing, name);
    }
}

/// With its zero byte, as libSplash stores text.
void add_text(hid_t header, const char* name, const std::string& text) {
    const Datatype type(check(H5Tcopy(H5T_C_S1), writing, name));
    check(H5Tset_size(type, text.size() + 1), writing, name);
    add(header, name, type, text.c_str());
}

/// With `TRUE` first, as libSplash has it.
void add_flag(hid_t header, const char* name, bool flag) {
    const Datatype type(check(H5Tenum_create(H5T_NATIVE_INT8), writing, name));
    for (const bool value : {true, false}) {
        check(H5Tenum_insert(type, value ? "TRUE" : "FALSE", &value), writing, name);
    }
    add(header, name, type, &flag);
}

void add_topology(hid_t header, int ranks) {
    const Type& count = type_of<std::uint64_t>();
    const Type type = Type::compound(24, {{"x", 0, count}, {"y", 8, count}, {"z", 16, count}});
    const std::array<std::uint64_t, 3> topology{static_cast<std::uint64_t>(ranks), 1, 1};
    add(header, "mpi_size", to_hdf5(type), topology.data());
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

/// Empty unless there is such a string.
std::string read_text(hid_t header, const char* name) {
    const Attribute attribute = find(header, name);
    if (!attribute.is_open()) {
        return {};
    }
    const Datatype type(check(H5Aget_type(attribute), reading, name));
    if (H5Tis_variable_str(type) > 0) {
        char* text = nullptr;
        check(H5Aread(attribute, type, static_cast<void*>(&text)), reading, name);
        const std::unique_ptr<char, herr_t (*)(void*)> owner(text, H5free_memory);
        return text != nullptr ? text : "";
    }
    std::array<char, 32> text{};
    if (H5Tget_class(type) == H5T_STRING) {
        const Datatype bounded(check(H5Tcopy(type), reading, name));
        check(H5Tset_size(bounded, text.size() - 1), reading, name);
        check(H5Aread(attribute, bounded, text.data()), reading, name);
    }
    return text.data();
}

void set_max_id(hid_t header, std::int32_t id) {
    if (const Attribute attribute = find(header, "max_id"); attribute.is_open()) {
        check(H5Awrite(attribute, H5T_NATIVE_INT32, &id), writing, "max_id");
    }
}

}  // namespace

std::string iteration_path(std::uint64_t id) { return "/data/" + std::to_string(id); }

std::vector<std::uint64_t> iterations_in(hid_t file) {
    std::vector<std::uint64_t> ids;
    for (const std::string& name : children_of_data(file)) {
        if (const std::optional<std::uint64_t> id = iteration_named(name)) {
            ids.push_back(*id);
        }
    }
    std::ranges::sort(ids);
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
    return ids;
}

std::optional<std::string> find_iteration(hid_t file, std::uint64_t id) {
    // Trying each width takes the same time however many iterations there are.
    for (std::string name = std::to_string(id); name.size() <= most_digits;
         name.insert(0, 1, '0')) {
        if (std::string path = "/data/" + name; has_link(file, path)) {
            return path;
        }
    }
    return std::nullopt;
}

void write_header(hid_t file, std::uint64_t id, int ranks, bool compressed) {
    const Group header = require_group(file, "/header");
    const Group data = require_group(file, "/data");
    const std::int32_t max_id = saturated(id);
    if (read_number(header, "max_id").value_or(max_id) < max_id) {
        set_max_id(header, max_id);
    }
    add(header, "max_id", H5T_NATIVE_INT32, &max_id);
    add_topology(header, ranks);
    add_flag(header, "compression", compressed);
    add_text(header, "splashVersion", "1.7.0");
    add_text(header, "splashFormat", std::to_string(splash_major) + ".0");
    add(header, "cisternFormat", H5T_NATIVE_INT, &format_version);
    add_text(header, "cisternVersion", std::string(version));
}

void reset_max_id(hid_t file) {
    if (has_group(file, "/header")) {
        const std::vector<std::uint64_t> ids = iterations_in(file);
        set_max_id(require_group(file, "/header"), ids.empty() ? -1 : saturated(ids.back()));
    }
}

void check_format(hid_t file, const std::string& name) {
    if (!has_group(file, "/header")) {
        return;
    }
    const Group header = require_group(file, "/header");
    if (const auto format = read_number(header, "cisternFormat"); format > format_version) {
        throw FormatError(concat(quote(name), " has cisternFormat ", *format, ", and Cistern ",
                                 version, " knows formats up to ", format_version));
    }
    if (const auto format = read_text(header, "splashFormat");
        leading_number(format) > splash_major) {
        throw FormatError(concat(quote(name), " has splashFormat ", quote(format), ", and Cistern ",
                                 version, " knows formats up to ", splash_major, ".x"));
    }
}

}  // namespace cistern::h5
