/// \file
/// The `codec::ChunkRecord`s of the `mpio` engine. Parallel HDF5 does not tell where chunks lie,
/// so rank 0 looks at the file through Cistern's driver before it is opened and after it is closed.
#pragma once

#include "hdf5/handle.hpp"
#include "write/engine/backend.hpp"

#include <map>
#include <set>

namespace cistern::engine::mpio {

/// Every member is local, and only for rank 0.
class Records {
public:
    /// Checks the datasets that the iteration has already. Damage counts once they are changed.
    void inspect(hid_t group, const std::vector<ExistingObject>& objects);

    /// \throws FormatError if the round changes a damaged dataset.
    void note(const Round& round);

    /// Adds the records to the closed file.
    void store(const Setup& setup) const;

private:
    std::map<std::string, Failure> damage_;
    std::set<std::string> changed_;
};

}  // namespace cistern::engine::mpio
