/// \file
/// Freeing the lists of scales that removed datasets leave behind.
///
/// The elements of a `DIMENSION_LIST` lie in the file's global heap, and HDF5 leaves them there
/// when it deletes the attribute or its dataset. A file that gains and loses iterations would grow
/// by a block of that heap with each of them. HDF5 does free what an element of a *dataset* pointed
/// to when that element is overwritten. So the lists' places are written into a scratch dataset,
/// and then overwritten with empty lists.
#pragma once

#include "hdf5/handle.hpp"

#include <cstddef>
#include <vector>

namespace cistern::h5 {

/// For a file that was opened with `open_for_editing`. What is damaged is left alone, so that it
/// can still be removed.
class StaleLists {
public:
    /// Notes the lists that will go with the link at `path`: those of all datasets at or below it
    /// that have no other name.
    void add_below(hid_t location, const std::string& path);

    /// Notes the list of a dataset, if it has one.
    void add(hid_t dataset);

    /// \pre Nothing refers to the lists any more. `location` is any object of their file.
    void free(hid_t location);

private:
    std::vector<std::byte> places_;  ///< The attributes' elements, as they are stored.
};

/// Removes a link, and frees the lists that go with it.
void remove_with_lists(hid_t location, const std::string& path);

}  // namespace cistern::h5
