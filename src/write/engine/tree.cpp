#include "write/engine/tree.hpp"

#include "base/codec/chunk_record.hpp"
#include "base/limits.hpp"
#include "base/message.hpp"
#include "hdf5/cut.hpp"
#include "hdf5/damaged.hpp"
#include "hdf5/dataset.hpp"
#include "hdf5/file.hpp"
#include "hdf5/filters.hpp"
#include "hdf5/header.hpp"
#include "hdf5/linker.hpp"
#include "hdf5/listed_file.hpp"
#include "hdf5/naming.hpp"
#include "hdf5/properties.hpp"
#include "hdf5/space.hpp"

namespace cistern::engine {
namespace {

using h5::check;

void set_extent(hid_t dataset, const Shape& shape, const std::string& name) {
    if (h5::shape_of(h5::Space(check(H5Dget_space(dataset), "inspect", name))) != shape) {
        check(H5Dset_extent(dataset, h5::to_extents(shape).data()), "resize", name);
    }
}

/// It would not hold for the changed chunks.
void drop_chunk_record(hid_t dataset) {
    const std::string comment = h5::comment_of(dataset);
    if (const std::string rest(codec::without_record(comment)); rest != comment) {
        check(H5Oset_comment(dataset, rest.c_str()), "change a comment");
    }
}

}  // namespace

void tune_metadata(hid_t file_access) {
    h5::set_format_bounds(file_access);
    check(H5Pset_meta_block_size(file_access, 16 * KiB), "set the size of metadata blocks");
    H5AC_cache_config_t cache{};
    cache.version = H5AC__CURR_CACHE_CONFIG_VERSION;
    check(H5Pget_mdc_config(file_access, &cache), "tune the metadata cache");
    // Ranks flush the cache together whenever they have made this much of it dirty.
    cache.dirty_bytes_threshold = 2 * MiB;
    check(H5Pset_mdc_config(file_access, &cache), "tune the metadata cache");
}

Tree::Tree(h5::File file, const Setup& setup, h5::Fill zeroing, const comm::Communicator* sharers)
    : file_(std::move(file)),
      id_(setup.id),
      ranks_(setup.comm.size()),
      sharers_(sharers),
      zeroing_(zeroing),
      is_in_place_(setup.is_in_place),
      link_creation_(h5::make_properties(H5P_LINK_CREATE)),
      group_creation_(h5::make_properties(H5P_GROUP_CREATE)),
      dataset_access_(h5::make_properties(H5P_DATASET_ACCESS)) {
    const char* const action = "set up a property list";
    check(H5Pset_create_intermediate_group(link_creation_, 1), action);
    check(H5Pset_char_encoding(link_creation_, H5T_CSET_UTF8), action);
    check(H5Pset_obj_track_times(group_creation_, false), action);
    check(H5Pset_chunk_cache(dataset_access_, 0, 0, H5D_CHUNK_CACHE_W0_DEFAULT), action);

    if (!setup.is_empty) {
        h5::register_filters();
        h5::refuse_linked_series(file_);
        old_path_ = h5::find_iteration(file_, id_);
        is_new_ = !setup.keeps_contents || !old_path_;
    }
    const std::string path = old_path_.value_or(h5::iteration_path(id_));
    if (is_new_) {
        new_group_ = h5::keep_unnamed(
            check(H5Gcreate_anon(file_, group_creation_, H5P_DEFAULT), "create the group", path));
    } else {
        h5::refuse_link(file_, path);
        old_group_ =
            h5::Group(check(H5Gopen2(file_, path.c_str(), H5P_DEFAULT), "open the group", path));
    }
}

void Tree::note_lists(hid_t location, const std::string& path) {
    if (sharers_ == nullptr) {  // Parallel HDF5 writes no lists.
        stale_lists_.add_below(location, path);
    }
}

void Tree::remove(const std::string& path) {
    if (!h5::has_link(group(), path)) {
        return;  // What is reused, and the groups above it, come only with the commit.
    }
    if (!datasets_.empty()) {
        datasets_ = {};
    }
    note_lists(group(), path);
    if (is_in_place_) {
        if (!removed_.is_open()) {
            removed_ = h5::keep_unnamed(
                check(H5Gcreate_anon(file_, group_creation_, H5P_DEFAULT), "remove", path));
        }
        // HDF5 1.10 crashes if `H5Lmove` is given a group without a name.
        check(H5Lcopy(group(), path.c_str(), removed_, std::to_string(removals_++).c_str(),
                      H5P_DEFAULT, H5P_DEFAULT),
              "remove", path);
    }
    check(H5Ldelete(group(), path.c_str(), H5P_DEFAULT), "remove", path);
}

h5::Dataset Tree::create(const Update& update) {
    const h5::Fill fill = update.is_covered ? h5::Fill::never : zeroing_;
    if (!last_recipe_ || last_recipe_->storage != update.storage || last_recipe_->fill != fill) {
        last_recipe_ = {update.storage, fill,
                        h5::make_space(update.storage.shape, update.storage.resizable),
                        h5::creation_properties(update.storage, fill)};
    }
    h5::set_fill(last_recipe_->creation, types_[update.type], update.storage.fill);
    is_compressed_ = is_compressed_ || codec::compresses(update.storage.pipeline);
    h5::add_utf8_parents(group(), update.name, link_creation_);
    return h5::Dataset(check(H5Dcreate2(group(), update.name.c_str(), types_[update.type],
                                        last_recipe_->space, link_creation_, last_recipe_->creation,
                                        update.is_chunked() ? hid_t{dataset_access_} : H5P_DEFAULT),
                             "create the dataset", update.name));
}

h5::Dataset Tree::open(const std::string& name, hid_t access) {
    return h5::Dataset(check(H5Dopen2(group(), name.c_str(), access), "open the dataset", name));
}

void Tree::resize(const Update& update) {
    const bool may_race = sharers_ != nullptr && update.is_filtered();
    const auto wait_for_all = [&] {
        if (may_race) {
            comm::check(MPI_Barrier(sharers_->handle()));
        }
    };
    h5::Properties access;
    if (update.is_filtered()) {
        const h5::Dataset before = open(update.name, dataset_access_);
        h5::prepare_cut(before, *update.resized, wait_for_all);
        access = may_race ? h5::access_for_cut(before, *update.resized) : h5::Properties();
    }
    h5::Dataset dataset = open(update.name, may_race ? access : dataset_access_);
    set_extent(dataset, *update.resized, update.name);
    wait_for_all();
    dataset.close();  // Flushes the chunks in which HDF5 has cleared what was cut off.
    wait_for_all();
}

h5::Dataset Tree::prepare(const Update& update) {
    h5::Dataset dataset = create_or_resize(update);
    if (update.storage.is_compact && update.scalar) {
        check(H5Dwrite(dataset, types_[update.type], H5S_ALL, H5S_ALL, H5P_DEFAULT,
                       update.scalar->data()),
              "write", update.name);
    }
    return dataset;
}

h5::Dataset Tree::create_or_resize(const Update& update) {
    if (update.is_new) {
        h5::Dataset dataset = create(update);
        if (update.attributes.empty()) {
            datasets_.insert(update.name);
        }
        for (const auto& changes : update.attributes) {
            change_attributes(dataset, {}, changes, false);
        }
        return dataset;
    }
    if (update.resized) {
        resize(update);
    }
    h5::Dataset dataset = open(update.name, dataset_access_);
    set_extent(dataset, update.storage.shape, update.name);
    if (update.is_filtered()) {
        drop_chunk_record(dataset);
    }
    return dataset;
}

void Tree::change_attributes(hid_t location, const std::string& path,
                             const Attributes::value_type& changes, bool may_exist) {
    const auto remove_old = [&](const std::string& name) {
        return may_exist && h5::remove_attribute(location, path, name);
    };
    for (const auto& [name, must_exist] : changes.second.removals()) {
        if (!remove_old(name) && must_exist) {
            plan::throw_missing(changes.first, name);
        }
    }
    for (const format::Attribute& attribute : changes.second.values().all()) {
        remove_old(attribute.name);
        attribute_writer_.create(location, path, attribute.name, attribute.value);
    }
}

void Tree::set_attributes(const Attributes& attributes) {
    for (const auto& changes : attributes) {
        if (!changes.first) {
            change_attributes(file_, "/", changes, true);
            continue;
        }
        const std::string& path = *changes.first;
        if (!path.empty() && !datasets_.contains(path) && !h5::has_link(group(), path)) {
            h5::add_utf8_parents(group(), path, link_creation_);
            h5::Group(check(H5Gcreate2(group(), path.c_str(), link_creation_, group_creation_,
                                       H5P_DEFAULT),
                            "create the group", path))
                .close();
        }
        change_attributes(group(), path, changes, !is_new_);
    }
}

void Tree::link() {
    const std::string path = old_path_.value_or(h5::iteration_path(id_));
    // The mpio engine has found all of the file sound.
    if (old_path_ && (sharers_ != nullptr || !h5::unlink_if_damaged(file_, path))) {
        note_lists(file_, path);
        check(H5Ldelete(file_, path.c_str(), H5P_DEFAULT), "replace", path);
    }
    check(H5Olink(group(), file_, path.c_str(), H5P_DEFAULT, H5P_DEFAULT), "create", path);
}

void Tree::close(const Attributes& attributes) {
    set_attributes(attributes);
    h5::write_header(file_, id_, ranks_, is_compressed_);
    if (is_new_) {
        link();
    }
    removed_.close();
    stale_lists_.free(file_);
    new_group_.close();
    old_group_.close();
    file_.close();
}

}  // namespace cistern::engine
