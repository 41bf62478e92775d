#include "hdf5/subfiles.hpp"

#include "format/header.hpp"
#include "hdf5/file.hpp"
#include "hdf5/link_table.hpp"
#include "hdf5/text_attribute.hpp"

namespace cistern::h5 {

std::vector<std::string> subfile_names(hid_t file) {
    if (!has_group(file, "/header")) {
        return {};
    }
    return read_texts(open_object(file, "/header"), format::subfiles_attribute);
}

}  // namespace cistern::h5
