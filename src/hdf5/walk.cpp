#include "hdf5/walk.hpp"

#include <algorithm>
#include <exception>

namespace cistern::h5 {
namespace {

template <class Info>
using Visitor = std::function<void(const char*, const Info&)>;

/// `iterate` is one of HDF5's `_by_name` iterations. It gets the path, the callback and its data.
template <class Info, class Iterate>
void walk_as_stored(const std::string& path, const Visitor<Info>& visit, Iterate iterate) {
    struct State {
        const Visitor<Info>* visitor;
        std::exception_ptr error;
    } state{&visit, nullptr};
    const auto callback = [](hid_t, const char* name, const Info* info, void* data) -> herr_t {
        State& walking = *static_cast<State*>(data);
        try {
            (*walking.visitor)(name, *info);
            return 0;
        } catch (...) {
            walking.error = std::current_exception();
            return 1;  // Stops the walk.
        }
    };
    const bool is_location = path.empty() || path == ".";
    check(iterate(is_location ? "." : path.c_str(), +callback, &state),
          std::is_same_v<Info, H5A_info_t> ? "list the attributes" : "follow the links",
          is_location ? std::string_view() : path);
    if (state.error) {
        std::rethrow_exception(state.error);
    }
}

/// Sorts for itself: asked for an order, HDF5 crashes on a group whose index is damaged.
template <class Info, class Iterate>
void walk(const std::string& path, Order order, const Visitor<Info>& visit, Iterate iterate) {
    if (order == Order::any) {
        walk_as_stored(path, visit, iterate);
        return;
    }
    std::vector<std::pair<std::string, Info>> found;
    walk_as_stored<Info>(
        path, [&](const char* name, const Info& info) { found.emplace_back(name, info); }, iterate);
    // A slash comes before any other byte, so that a group's members follow it at once.
    const auto weight = [](unsigned char byte) {
        return std::is_same_v<Info, H5L_info_t> && byte == '/' ? -1 : int{byte};
    };
    std::ranges::sort(found, [&](const auto& left, const auto& right) {
        return order == Order::by_creation ? left.second.corder < right.second.corder
                                           : std::ranges::lexicographical_compare(
                                                 left.first, right.first, {}, weight, weight);
    });
    for (const auto& [name, info] : found) {
        visit(name.c_str(), info);
    }
}

}  // namespace

void for_each_link(hid_t location, const std::string& path, Order order, const LinkVisitor& visit) {
    walk(path, order, visit, [&](const char* group, auto callback, void* data) {
        return H5Literate_by_name(location, group, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, callback,
                                  data, H5P_DEFAULT);
    });
}

void for_each_link_below(hid_t location, const std::string& path, Order order,
                         const LinkVisitor& visit) {
    walk(path, order, visit, [&](const char* group, auto callback, void* data) {
        return H5Lvisit_by_name(location, group, H5_INDEX_NAME, H5_ITER_NATIVE, callback, data,
                                H5P_DEFAULT);
    });
}

std::vector<std::string> attribute_names(hid_t location, const std::string& path, Order order) {
    std::vector<std::string> names;
    walk<H5A_info_t>(
        path, order, [&](const char* name, const H5A_info_t&) { names.emplace_back(name); },
        [&](const char* object, auto callback, void* data) {
            return H5Aiterate_by_name(location, object, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr,
                                      callback, data, H5P_DEFAULT);
        });
    return names;
}

}  // namespace cistern::h5
