#include "write/collector/second_names.hpp"

#include "base/nearby.hpp"
#include "base/path.hpp"
#include "hdf5/file.hpp"
#include "hdf5/header.hpp"
#include "hdf5/listed_file.hpp"
#include "hdf5/naming.hpp"
#include "hdf5/walk.hpp"

#include <set>

namespace cistern::collector {
namespace {

/// The originals and the groups above them, by address.
std::multimap<h5::Address, std::string> holders_of(hid_t iteration, const ReusedPaths& originals) {
    std::set<std::string_view> paths;
    for (const auto& entry : originals) {
        for (std::string_view path = entry.first; !path.empty(); path = parent_path(path)) {
            paths.insert(path);
        }
    }
    std::multimap<h5::Address, std::string> holders;
    for (const std::string_view path : paths) {
        const h5::Object object = h5::open_within_file(iteration, std::string(path));
        if (object.is_open()) {
            holders.emplace(h5::address_of(object), path);
        }
    }
    return holders;
}

/// Adds the originals at or below `first` as they are named from `second`.
void add_renamed(const ReusedPaths& originals, const std::string& first, const std::string& second,
                 ReusedPaths& all) {
    for (auto original = originals.lower_bound(first);
         original != originals.end() && original->first.starts_with(first); ++original) {
        if (is_within(original->first, first)) {
            all.emplace(second + original->first.substr(first.size()), original->second);
        }
    }
}

}  // namespace

ReusedPaths with_second_names(const series::Catalog& catalog, std::uint64_t id,
                              const ReusedPaths& originals) {
    ReusedPaths all = originals;
    if (originals.empty()) {
        return all;
    }
    const h5::Quiet quiet;
    const h5::File file = h5::open_for_reading(catalog.file(id));
    const h5::Object iteration = h5::open_object(file, h5::find_iteration(file, id).value_or(""));
    const auto holders = holders_of(iteration, originals);
    h5::for_each_link_below(iteration, ".", h5::Order::any, [&](const char* path, const auto&) {
        const h5::Object object = h5::open_within_file(iteration, path);
        if (!object.is_open()) {
            return;
        }
        for (auto [holder, end] = holders.equal_range(h5::address_of(object)); holder != end;
             ++holder) {
            if (holder->second != path) {
                add_renamed(originals, holder->second, path, all);
            }
        }
    });
    return all;
}

}  // namespace cistern::collector
