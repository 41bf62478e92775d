/// \file
/// An imitation of Lustre under an MPI library that knows it: new files get the layout that the
/// hints ask for, as far as there are storage targets.
#pragma once

#include "support/support.hpp"
#include "write/faults/lustre_layouts.hpp"

#include <map>

namespace faults {

class Lustre {
public:
    using Hints = std::map<std::string, std::string>;

    Lustre();
    Lustre(const Lustre&) = delete;
    Lustre& operator=(const Lustre&) = delete;
    ~Lustre();

    /// Each group of so many ranks seems to have a node of its own.
    static void split_into_nodes(int ranks_per_node);

    std::filesystem::path root = std::filesystem::canonical(test::scratch());
    std::filesystem::path directory = root / "run";

    /// By path. Any other file has `granted`, and any other directory none.
    std::map<std::string, std::string> layouts;
    std::string granted;  ///< MPI-IO sets it as it creates a file, if there are `targets`.
    int targets = 0;
    std::vector<Hints> creations;  ///< Of the files that MPI-IO has created.
};

}  // namespace faults
