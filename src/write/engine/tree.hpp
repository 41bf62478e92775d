/// \file
/// The HDF5 objects of an iteration. Both engines make them through this class: `mpio` on all
/// ranks alike, `direct` on rank 0 alone.
#pragma once

#include "hdf5/attribute.hpp"
#include "hdf5/stale_lists.hpp"
#include "hdf5/storage.hpp"
#include "hdf5/unnamed.hpp"
#include "write/engine/backend.hpp"

#include <unordered_set>

namespace cistern::engine {

/// Sets what suits both engines: the format, and few, large pieces of metadata.
void tune_metadata(hid_t file_access);

class Tree {
public:
    /// A new iteration has no name in the file until `close`, so one that fails is never listed.
    /// `zeroing` says who clears what no block covers. `sharers` are the ranks of an MPI-IO file.
    Tree(h5::File file, const Setup& setup, h5::Fill zeroing,
         const comm::Communicator* sharers = nullptr);

    [[nodiscard]] std::uint64_t id() const noexcept { return id_; }
    [[nodiscard]] hid_t file() const noexcept { return file_; }
    [[nodiscard]] hid_t group() const noexcept { return is_new_ ? hid_t{new_group_} : old_group_; }
    [[nodiscard]] hid_t type(const Type& type) { return types_[type]; }

    void remove(const std::string& path);

    /// Creates or opens the update's dataset, and gives it its shape. Writes a compact scalar.
    [[nodiscard]] h5::Dataset prepare(const Update& update);

    /// Sets the attributes and the header, names the iteration, and closes the file.
    void close(const Attributes& attributes);

private:
    h5::Dataset create_or_resize(const Update& update);
    h5::Dataset create(const Update& update);
    h5::Dataset open(const std::string& name, hid_t access);
    void resize(const Update& update);
    void change_attributes(hid_t location, const std::string& path,
                           const Attributes::value_type& changes, bool may_exist);
    void set_attributes(const Attributes& attributes);
    void note_lists(hid_t location, const std::string& path);
    void link();

    h5::File file_;
    std::uint64_t id_;
    std::optional<std::string> old_path_;  ///< Where the file had this iteration.
    int ranks_;
    const comm::Communicator* sharers_;
    h5::Fill zeroing_;
    bool is_in_place_;
    bool is_new_ = true;
    bool is_compressed_ = false;
    h5::Properties link_creation_;
    h5::Properties group_creation_;
    h5::Properties dataset_access_;
    h5::TypeCache types_;
    h5::AttributeWriter attribute_writer_;
    h5::Unnamed new_group_;                     ///< The iteration, if `is_new_`.
    h5::Group old_group_;                       ///< The iteration, otherwise.
    std::unordered_set<std::string> datasets_;  ///< Some that exist, to spare looking them up.
    /// In a file that is written in place, what is removed moves into this group until the commit.
    /// Its space is not used again before then, so the file stays as it was. Holding each object
    /// open would do that too, but HDF5 looks at every open object whenever it removes a link.
    h5::Unnamed removed_;
    std::size_t removals_ = 0;
    h5::StaleLists stale_lists_;

    /// Datasets tend to come in rows of like ones.
    struct Recipe {
        Storage storage;
        h5::Fill fill;
        h5::Space space;
        h5::Properties creation;
    };
    std::optional<Recipe> last_recipe_;
};

}  // namespace cistern::engine
