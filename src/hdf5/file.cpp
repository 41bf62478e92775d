#include "hdf5/file.hpp"

#include "base/message.hpp"
#include "hdf5/driver.hpp"
#include "hdf5/refusals.hpp"
#include "hdf5/walk.hpp"

#include <cistern/error.hpp>

#include <algorithm>
#include <optional>

namespace cistern::h5 {
namespace {

/// Says in plain words why HDF5 has refused a file.
[[noreturn]] void explain_refusal(const std::filesystem::path& path, std::uint64_t size,
                                  const Cause& cause) {
    const std::string name = quote(path.native());
    const auto says = [&](const char* words) {
        return cause.text.find(words) != std::string::npos;
    };
    if (cause.code != ErrorCode::format) {
        fail(cause, "open", path.native());
    }
    if (size == 0) {
        throw FormatError(name + " is empty");
    }
    if (says("signature not found")) {
        throw FormatError(name + " is not an HDF5 file");
    }
    if (says("already open for write")) {
        throw IoError(name + " was not closed by its writer; if that has ended, " +
                      "`h5clear -s` makes the file readable");
    }
    throw FormatError(name + (says("truncated") ? " is truncated: " : " is damaged: ") +
                      cause.text);
}

File open_file(const std::filesystem::path& path, unsigned flags, seal::Trust trust) {
    const Quiet quiet;
    const Properties access = driver_access(trust);
    // A commit in place may make a sound file look truncated or foreign. So a failure counts only
    // if it recurs while the file stays the same.
    std::optional<sys::Identity> before;
    for (int tries_left = 10; tries_left > 0; --tries_left) {
        const Refusals refusals;
        File file(H5Fopen(path.c_str(), flags, access));
        Cause cause = file.is_open() ? Cause() : take_cause();
        try {
            refusals.check();
        } catch (const ChangedError&) {
            continue;
        } catch (const FormatError& error) {
            cause = {error.what()};
            file = {};
        }
        if (file.is_open()) {
            return file;
        }
        const sys::Identity after = sys::File(path, sys::File::Mode::read).identity();
        if (after == before) {
            explain_refusal(path, after.size, cause);
        }
        before = after;
    }
    throw ChangedError(concat(quote(path.native()), " keeps changing while it is being opened"));
}

/// Whether a link that exists leads to a group.
bool leads_to_group(hid_t location, const std::string& path) {
    const Object object = follow_link(location, path);
    return object.is_open() && H5Iget_type(object) == H5I_GROUP;
}

}  // namespace

File open_for_reading(const std::filesystem::path& path, seal::Trust trust) {
    return open_file(path, H5F_ACC_RDONLY, trust);
}

File open_for_editing(const std::filesystem::path& path) {
    return open_file(path, H5F_ACC_RDWR, seal::Trust::nothing);
}

void set_format_bounds(hid_t file_access) {
    // HDF5 writes the oldest format within the bounds.
    check(H5Pset_libver_bounds(file_access, H5F_LIBVER_V18, H5F_LIBVER_LATEST),
          "set format bounds");
}

void use_native_connector([[maybe_unused]] hid_t file_access) {
#if H5_VERSION_GE(1, 12, 0)
    check(H5Pset_vol(file_access, H5VL_NATIVE, nullptr), "choose HDF5's native connector");
#endif
}

Object follow_link(hid_t location, const std::string& path) {
    const Refusals refusals;
    Object object(H5Oopen(location, path.c_str(), H5P_DEFAULT));
    const Cause cause = object.is_open() ? Cause() : take_cause();
    refusals.check();
    if (!object.is_open()) {
        H5L_info_t link{};
        check(H5Lget_info(location, path.c_str(), &link, H5P_DEFAULT), "look up", path);
        if (link.type == H5L_TYPE_HARD) {
            fail(cause, "open", path);
        }
    }
    return object;
}

bool has_link(hid_t location, const std::string& path) {
    std::string parent;
    for (std::size_t start = 0; start < path.size();) {
        const std::size_t end = std::min(path.find('/', start), path.size());
        const std::string_view part = std::string_view(path).substr(start, end - start);
        start = end + 1;
        if (part.empty() || part == ".") {
            continue;
        }
        std::string link = path.substr(0, end);
        const Refusals refusals;
        const htri_t exists = H5Lexists(location, link.c_str(), H5P_DEFAULT);
        const Cause cause = exists < 0 ? take_cause() : Cause();
        refusals.check();  // A header that HDF5 has read in part would look damaged below.
        if (exists < 0) {
            if (parent.empty() || leads_to_group(location, parent)) {
                fail(cause, "look up", link);
            }
        }
        if (exists <= 0) {
            return false;
        }
        parent = std::move(link);
    }
    return true;
}

bool has_group(hid_t location, const std::string& path) {
    return has_link(location, path) && leads_to_group(location, path);
}

std::vector<std::string> link_names(hid_t location, const std::string& group) {
    std::vector<std::string> names;
    for_each_link(location, group, Order::any,
                  [&](const char* name, const H5L_info_t& /*link*/) { names.emplace_back(name); });
    std::ranges::sort(names);
    return names;
}

}  // namespace cistern::h5
