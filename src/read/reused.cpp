#include "read/reused.hpp"

#include "base/message.hpp"
#include "base/nearby.hpp"
#include "hdf5/driver.hpp"
#include "hdf5/file.hpp"
#include "hdf5/link_table.hpp"
#include "hdf5/named_file.hpp"
#include "read/links.hpp"

#include <cistern/error.hpp>

#include <algorithm>

namespace cistern::reader {
namespace {

bool is_file_root(hid_t root) { return path_start(root) == PathStart::file; }

std::string describe(const h5::ReuseRecord::value_type& entry) {
    return concat(quote(entry.first), " is reused from iteration ", entry.second.iteration);
}

/// HDF5 does not say why a link leads nowhere. A file that cannot be opened just now is no damage,
/// so this throws what opening it throws. Returns a clause for a message.
std::string explain_absence(hid_t root, const std::string& path) {
    const std::string link = h5::first_link_on(root, path);
    const std::string name = link.empty() ? link : h5::linked_file(root, link);
    if (!name.empty()) {
        const auto file = h5::find_named_file(name, h5::image_of(root)->absolute_path());
        if (!file) {
            return concat("whose file ", quote(name), " is missing");
        }
        static_cast<void>(h5::open_for_reading(*file));
    }
    return "where it is missing";
}

}  // namespace

const h5::ReuseRecord& Reused::record(hid_t root, const std::string& path) {
    if (!is_file_root(root)) {
        if (!read_groups_.contains("")) {
            record_ = h5::read_reuse_record(root);
            read_groups_.emplace();
        }
        return record_;
    }
    constexpr std::string_view iterations = "data/";
    const std::size_t end = path.find('/', iterations.size());
    const std::string group = path.substr(0, end);
    if (path.starts_with(iterations) && end != std::string::npos && !read_groups_.contains(group) &&
        h5::has_group(root, group)) {
        for (const auto& [name, origin] : h5::read_reuse_record(h5::open_object(root, group))) {
            record_.emplace(concat(group, '/', name), origin);
        }
        read_groups_.insert(group);
    }
    return record_;
}

void Reused::expect(hid_t root, const std::string& path) {
    const h5::ReuseRecord& all = record(root, path);
    const auto entry = find_nearest(all, path);
    if (entry != all.end() &&
        kind_of(root, entry->first) != (entry->second.digest ? H5O_TYPE_DATASET : H5O_TYPE_GROUP)) {
        throw FormatError(concat(describe(*entry), ", ", explain_absence(root, entry->first)));
    }
}

void Reused::verify(hid_t root, const std::string& path, const sys::File& file,
                    const std::function<std::uint64_t()>& digest) {
    const h5::ReuseRecord& all = record(root, path);
    const auto entry = all.find(path);
    if (entry == all.end()) {
        return;
    }
    const sys::Identity state = file.identity();
    if (verified_[path] != state && entry->second.digest != digest()) {
        throw FormatError(concat(describe(*entry), ", where it has since been changed"));
    }
    verified_[path] = state;
}

void Reused::complete(hid_t root, H5O_type_t kind, std::vector<std::string>& paths) {
    if (is_file_root(root) || record(root, "").empty()) {
        return;
    }
    for (const auto& [path, origin] : record_) {
        if (origin.digest.has_value() == (kind == H5O_TYPE_DATASET)) {
            paths.push_back(path);
        }
    }
    std::ranges::sort(paths);
    paths.erase(std::unique(paths.begin(), paths.end()), paths.end());
}

}  // namespace cistern::reader
