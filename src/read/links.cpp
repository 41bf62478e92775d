#include "read/links.hpp"

#include "base/failure.hpp"
#include "base/message.hpp"
#include "hdf5/scales.hpp"
#include "hdf5/walk.hpp"

#include <algorithm>

namespace cistern::reader {
namespace {

/// Nothing if HDF5 cannot get there.
std::optional<H5O_type_t> resolve(hid_t root, const std::string& path) {
    H5O_info_t info{};
#if H5_VERSION_GE(1, 12, 0)
    const herr_t status =
        H5Oget_info_by_name(root, location(path), &info, H5O_INFO_BASIC, H5P_DEFAULT);
#else
    const herr_t status =
        H5Oget_info_by_name2(root, location(path), &info, H5O_INFO_BASIC, H5P_DEFAULT);
#endif
    return status >= 0 ? std::optional(info.type) : std::nullopt;
}

/// Why nothing is at `path`; empty if a link on it is simply missing.
/// \throws FormatError if all links are sound, so that the object must be damaged.
std::string why_absent(hid_t root, const std::string& path) {
    for (std::size_t end = 0; end != std::string::npos;) {
        end = path.find('/', end + 1);
        const std::string part = path.substr(0, end);
        if (h5::check(H5Lexists(root, part.c_str(), H5P_DEFAULT), "look up", part) == 0) {
            break;
        }
        H5L_info_t link{};
        h5::check(H5Lget_info(root, part.c_str(), &link, H5P_DEFAULT), "look up", part);
        const std::optional<H5O_type_t> kind = resolve(root, part);
        if (!kind && link.type == H5L_TYPE_HARD) {
            h5::fail("open", part);
        }
        if (!kind) {
            return concat(": the link ", quote(part), " to ", destination(root, part, link),
                          " leads nowhere");
        }
        if (kind != H5O_TYPE_GROUP) {
            break;
        }
    }
    return {};
}

}  // namespace

std::string destination(hid_t root, const std::string& path, const H5L_info_t& link) {
    std::string value(link.u.val_size, '\0');
    h5::check(H5Lget_val(root, path.c_str(), value.data(), value.size(), H5P_DEFAULT),
              "read the link", path);
    const char* file = nullptr;
    const char* object = nullptr;
    if (link.type == H5L_TYPE_EXTERNAL &&
        H5Lunpack_elink_val(value.data(), value.size(), nullptr, &file, &object) >= 0) {
        return concat(quote(object), " in ", quote(file));
    }
    return quote(value.c_str());
}

H5O_type_t kind_of(hid_t root, const std::string& path) {
    const std::optional<H5O_type_t> kind = resolve(root, path);
    if (!kind) {
        why_absent(root, path);  // Tells damage from absence.
    }
    return kind.value_or(H5O_TYPE_UNKNOWN);
}

std::vector<std::string> list(hid_t root, H5O_type_t kind) {
    const std::size_t most = most_levels(path_start(root));
    std::vector<std::string> paths;
    h5::for_each_link_below(root, ".", h5::Order::any, [&](const char* path, const auto& /*link*/) {
        const std::string& noted = paths.emplace_back(path);
        if (std::cmp_greater_equal(std::ranges::count(noted, '/'), most)) {
            throw UnsupportedError(
                concat(quote(noted), " is nested more than ", most, " levels deep"));
        }
    });
    std::erase_if(paths, [&](const std::string& path) {
        return kind_of(root, path) != kind || h5::is_placeholder(root, path);
    });
    std::ranges::sort(paths);
    return paths;
}

h5::Dataset open_dataset(hid_t root, const std::string& path) {
    Outcome failure;
    h5::Dataset dataset;
    attempt(failure, [&] {
        dataset = h5::Dataset(h5::check(H5Dopen2(root, location(path), H5P_DEFAULT), "open it"));
    });
    if (!failure) {
        return dataset;
    }
    const std::optional<H5O_type_t> kind = resolve(root, path);
    if (!kind) {
        throw NotFoundError("there is no such dataset" + why_absent(root, path));
    }
    if (kind != H5O_TYPE_DATASET) {
        throw NotFoundError(
            concat("it is a ", kind == H5O_TYPE_GROUP ? "group" : "named type", ", not a dataset"));
    }
    failure->raise();
}

void expect_object(hid_t root, const std::string& path) {
    if (!resolve(root, path)) {
        throw NotFoundError("there is no such dataset or group" + why_absent(root, path));
    }
}

}  // namespace cistern::reader
