/// \file
/// Walking the links of a group, and the attributes of an object. What a visitor throws ends the
/// walk, and reaches the caller without crossing HDF5's frames.
#pragma once

#include "hdf5/handle.hpp"

#include <cstdint>
#include <functional>
#include <vector>

namespace cistern::h5 {

enum class Order : std::uint8_t {
    any,          ///< The fastest.
    by_name,      ///< In byte order.
    by_creation,  ///< Only where the object records it.
};

/// Gets a link's path, relative to the group that is walked.
using LinkVisitor = std::function<void(const char* path, const H5L_info_t& link)>;

/// Visits the links of the group at `path` below `location`.
void for_each_link(hid_t location, const std::string& path, Order order, const LinkVisitor& visit);

/// The same, and depth first those of all groups that hard links lead to, each group once.
void for_each_link_below(hid_t location, const std::string& path, Order order,
                         const LinkVisitor& visit);

/// The names of the attributes of the object at `path` below `location`.
[[nodiscard]] std::vector<std::string> attribute_names(hid_t location,
                                                       const std::string& path = ".",
                                                       Order order = Order::by_name);

}  // namespace cistern::h5
