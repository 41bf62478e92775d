/// \file
/// What a commit adds once all datasets are written: links to earlier iterations, and the scales
/// that name axes. Only rank 0 works this out, and it alone adds them. Paths are the iteration's.
#pragma once

#include "write/plan/round.hpp"

namespace cistern::plan {

/// A soft or external link, or a virtual dataset, that stands for an object of another iteration.
struct Link {
    std::string path;
    std::string file;               ///< Its name in the same directory; empty for this very file.
    std::string original;           ///< The object's path from that file's root.
    std::optional<Type> type = {};  ///< Only a virtual dataset has one.
    Storage storage = {};           ///< Its shape and fill value.
};

/// The dataset that stands for a named axis; see `hdf5/scales.hpp`.
struct Scale {
    std::uint64_t length = 0;
    bool is_placeholder = false;  ///< If so, it is created unless it is there.
    std::string first_user;       ///< For messages.
};

/// In the order in which they are applied.
struct Additions {
    std::vector<std::string> removals;  ///< Placeholders that no longer fit.
    std::vector<std::string> groups;
    std::vector<Link> links;
    Attributes attributes;
    std::map<std::string, Scale> scales;
    /// Each dataset with named axes that is no scale itself, and the path of each axis' scale.
    std::map<std::string, std::vector<std::string>> users;

    [[nodiscard]] bool empty() const noexcept {
        return removals.empty() && groups.empty() && links.empty() && attributes.empty() &&
               scales.empty();
    }
};

}  // namespace cistern::plan
