#include "write/repack/structure.hpp"

#include "base/codec/bytes.hpp"
#include "base/codec/pipeline.hpp"
#include "base/failure.hpp"
#include "base/layout/chunk_grid.hpp"
#include "base/limits.hpp"
#include "base/message.hpp"
#include "format/dataset.hpp"
#include "format/header.hpp"
#include "hdf5/attribute.hpp"
#include "hdf5/dataset.hpp"
#include "hdf5/driver.hpp"
#include "hdf5/properties.hpp"
#include "hdf5/space.hpp"
#include "hdf5/storage.hpp"
#include "hdf5/types.hpp"
#include "hdf5/unnamed.hpp"
#include "read/blocks.hpp"

namespace cistern::repacking {
namespace {

constexpr std::string_view action = "copy it";

/// Less is not worth a chunk index, which takes about half as much.
constexpr std::uint64_t least_chunked_bytes = 4 * KiB;
constexpr std::uint64_t new_chunk_bytes = 1 * MiB;

/// A group's own creation properties also hold its state, so only the settings are taken over.
void take_order_settings(hid_t group, hid_t creation) {
    const h5::Properties old = h5::creation_of(group);
    unsigned links = 0;
    unsigned attributes = 0;
    h5::check(H5Pget_link_creation_order(old, &links), action);
    h5::check(H5Pget_attr_creation_order(old, &attributes), action);
    h5::check(H5Pset_link_creation_order(creation, links), action);
    h5::check(H5Pset_attr_creation_order(creation, attributes), action);
    h5::check(H5Pset_obj_track_times(creation, false), action);
}

class Copier {
public:
    Copier(const Input& input, const h5::ListedFile& original, hid_t copy, const Settings& options)
        : input_(input), original_(original), copy_(copy), options_(options) {}

    /// Values come second, since a reference may lead to any object.
    std::vector<std::string> copy() && {
        const std::vector<h5::Link>& links = original_.table.links;
        for (const h5::Link& link : std::span(links).subspan(1)) {
            concerning(link.path, [&] { create(link); });
        }
        for (const h5::Link& link : links) {
            if (link.is_first_to_object()) {
                concerning(link.path, [&] { fill(link.path); });
            }
        }
        if (!options_.datasets.empty() && !has_reduced_) {
            warn("no dataset is changed by store_as, tolerance, significant_bits or fill");
        }
        return std::move(bulk_);
    }

private:
    void create(const h5::Link& link) {
        const h5::Properties naming = h5::make_properties(H5P_LINK_CREATE);
        h5::check(H5Pset_char_encoding(naming, link.encoding), action);
        const char* const path = link.path.c_str();
        const char* const target = link.target.c_str();
        if (link.is_first_to_object()) {
            create_object(link.path, naming);
        } else if (link.type == H5L_TYPE_HARD) {
            h5::check(H5Lcreate_hard(copy_, target, copy_, path, naming, H5P_DEFAULT), action);
        } else if (link.type == H5L_TYPE_SOFT) {
            h5::check(H5Lcreate_soft(target, copy_, path, naming, H5P_DEFAULT), action);
        } else {
            h5::check(H5Lcreate_ud(copy_, path, link.type, target, link.target.size(), naming,
                                   H5P_DEFAULT),
                      action);
        }
    }

    void create_object(const std::string& path, hid_t naming) {
        const h5::Object old = h5::open_object(original_.file, path);
        if (H5Iget_type(old) == H5I_DATASET) {
            create_dataset(path, naming);
        } else if (H5Iget_type(old) == H5I_DATATYPE) {
            h5::check(H5Olink(type_for(path, old), copy_, path.c_str(), naming, H5P_DEFAULT),
                      action);
        } else {
            const h5::Properties creation = h5::make_properties(H5P_GROUP_CREATE);
            take_order_settings(old, creation);
            h5::Group(
                h5::check(H5Gcreate2(copy_, path.c_str(), naming, creation, H5P_DEFAULT), action))
                .close();
        }
    }

    void create_dataset(const std::string& path, hid_t naming) {
        const OpenDataset old = input_.dataset(path);
        const bool is_merged = merges(old, options_);
        const h5::Properties creation =
            is_merged ? merged_creation(old) : h5::creation_of(old.id());
        const auto [values, storage, reduction] = treatment_of(old, options_);
        if (!storage.chunk.empty()) {
            h5::check(H5Premove_filter(creation, H5Z_FILTER_ALL), action);
            h5::set_chunking(creation, storage);
            h5::check(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_INCR), action);
        } else if (storage.is_compact) {
            h5::check(H5Pset_layout(creation, H5D_COMPACT), action);
            h5::check(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY), action);
        }
        h5::check(H5Pset_obj_track_times(creation, false), action);
        h5::Datatype new_type;
        if (reduction) {
            new_type = h5::to_hdf5(reduction->type());
            h5::set_fill(creation, new_type, reduction->fill());
            h5::check(H5Pset_fill_time(creation, H5D_FILL_TIME_IFSET), action);
            has_reduced_ = true;
        }
        const h5::Space space = is_merged ? h5::make_space(old->shape(), old->storage().resizable)
                                          : h5::stored_space(old.id());
        h5::Dataset(h5::check(H5Dcreate2(copy_, path.c_str(),
                                         reduction ? new_type : type_for(path, old.type_id()),
                                         space, naming, creation, H5P_DEFAULT),
                              action))
            .close();
    }

    /// For a dataset that is to hold the elements that `old` has in other files.
    [[nodiscard]] static h5::Properties merged_creation(const OpenDataset& old) {
        h5::Properties creation = h5::make_properties(H5P_DATASET_CREATE);
        unsigned order = 0;
        h5::check(H5Pget_attr_creation_order(h5::creation_of(old.id()), &order), action);
        h5::check(H5Pset_attr_creation_order(creation, order), action);
        if (const std::vector<std::byte> fill = old->fill_value(); !codec::are_zeros(fill)) {
            h5::check(H5Pset_fill_value(creation, old.type_id(), fill.data()), action);
        }
        return creation;
    }

    /// The type itself, or the copy's counterpart of a committed one, made when first needed.
    /// `path` is that of the object that uses it.
    hid_t type_for(const std::string& path, hid_t old) {
        if (original_.table.taken_in.contains(path) && H5Tdetect_class(old, H5T_REFERENCE) > 0) {
            throw UsageError("it holds references, and so cannot be taken in from its own file");
        }
        if (h5::check(H5Tcommitted(old), action) == 0) {
            return old;
        }
        h5::Unnamed& type = committed_[{h5::image_of(old)->absolute_path(), h5::address_of(old)}];
        if (!type.is_open()) {
            h5::Datatype copy(h5::check(H5Tcopy(old), action));
            h5::check(H5Tcommit_anon(copy_, copy, h5::creation_of(old), H5P_DEFAULT), action);
            type = h5::keep_unnamed(copy.release());
        }
        return type;
    }

    void fill(const std::string& path) {
        const h5::Object old = h5::open_object(original_.file, path);
        const h5::Object object = h5::open_object(copy_, path);
        if (const std::string comment = users_comment(old); !comment.empty()) {
            h5::check(H5Oset_comment(object, comment.c_str()), action);
        }
        const precision::Notes record = record_for(input_, path, options_);
        for (const std::string& name : attributes_to_copy(path, record, old, options_)) {
            copy_attribute(path, h5::open_attribute(old, name), object, name);
        }
        for (const auto& [name, value] : record) {
            h5::AttributeWriter().create(object, name, value);
        }
        if (H5Iget_type(old) == H5I_DATASET) {
            copy_values(input_.dataset(path), object, path);
        }
    }

    void copy_attribute(const std::string& path, const h5::Attribute& old, hid_t object,
                        const std::string& name) {
        constexpr std::string_view task = "copy the attribute";
        h5::Elements elements(old);
        elements.redirect(original_, copy_);
        const h5::Properties creation(h5::check(H5Aget_create_plist(old), task, name));
        const h5::Attribute attribute(
            h5::check(H5Acreate2(object, name.c_str(), type_for(path, elements.type()),
                                 elements.space(), creation, H5P_DEFAULT),
                      task, name));
        if (h5::shape_of(elements.space()).elements() > 0) {
            h5::check(H5Awrite(attribute, elements.type(), elements.data()), task, name);
        }
    }

    void copy_values(const OpenDataset& old, hid_t dataset, const std::string& path) {
        const Treatment::Values values = treatment_of(old, options_).values;
        if (values == Treatment::Values::by_chunk) {
            bulk_.push_back(path);
        }
        if (values != Treatment::Values::by_hdf5) {
            return;
        }
        const h5::Space space(h5::check(H5Dget_space(dataset), action));
        for (const Box& box : reader::stored_regions(*old)) {
            h5::Elements elements = old.elements(box);
            elements.redirect(original_, copy_);
            h5::select(space, box);
            h5::check(H5Dwrite(dataset, elements.type(), elements.space(), space, H5P_DEFAULT,
                               elements.data()),
                      action);
        }
    }

    const Input& input_;
    const h5::ListedFile& original_;
    hid_t copy_;
    const Settings& options_;
    std::map<std::pair<std::string, h5::Address>, h5::Unnamed>
        committed_;  ///< By file and address.
    std::vector<std::string> bulk_;
    bool has_reduced_ = false;
};

}  // namespace

bool merges(const OpenDataset& dataset, const Settings& options) {
    return options.self_contained == true && dataset.has_relative_sources();
}

std::vector<std::string> attributes_to_copy(const std::string& path, const precision::Notes& record,
                                            hid_t object, const Settings& options) {
    if (options.without_attributes.contains(path)) {
        return {};
    }
    std::vector<std::string> names = attributes_beside(record, object);
    if (path == "/header" && options.self_contained == true) {
        std::erase(names, format::subfiles_attribute);
    }
    return names;
}

Treatment treatment_of(const OpenDataset& dataset, const Settings& options) {
    using Values = Treatment::Values;
    if (dataset.is_elsewhere() && !merges(dataset, options)) {
        return {Values::elsewhere, {}};
    }
    Storage storage = dataset->storage();
    const std::size_t element_bytes = dataset->element_bytes();
    const bool is_plain = !h5::points_elsewhere(dataset.type_id());
    const bool had_checksum =
        std::ranges::count(dataset.source_pipeline(), codec::id::fletcher32, &Filter::id) > 0;
    const bool checksum = is_plain && options.checksum.value_or(had_checksum);
    const Shape& unit = storage.chunk.empty() ? storage.shape : storage.chunk;
    const std::uint64_t unit_bytes = unit.elements() * element_bytes;
    std::optional<Reduction> reduction = Reduction::of(dataset, options);
    if (storage.chunk.empty() && !storage.resizable && !reduction &&
        (!is_plain || unit.empty() || unit_bytes < (checksum ? 1 : least_chunked_bytes))) {
        const bool is_compact =
            checksum && unit.empty() && element_bytes <= format::Compact::max_bytes;
        return {Values::by_hdf5,
                {.shape = {}, .chunk = {}, .pipeline = {}, .is_compact = is_compact}};
    }
    // Filtered chunks keep their shape, so that none is decoded twice.
    if (storage.chunk.empty() ||
        (is_plain && storage.pipeline.empty() && unit_bytes > 4 * new_chunk_bytes)) {
        storage.chunk = layout::slab_shape(unit, new_chunk_bytes / element_bytes);
    }
    storage.pipeline = codec::make_pipeline(options.compression, checksum,
                                            reduction ? reduction->type().size() : element_bytes);
    return {is_plain ? Values::by_chunk : Values::by_hdf5, std::move(storage),
            std::move(reduction)};
}

std::uint64_t user_block_bytes(hid_t file) {
    const h5::Properties creation(h5::check(H5Fget_create_plist(file), action));
    hsize_t bytes = 0;
    h5::check(H5Pget_userblock(creation, &bytes), action);
    return bytes;
}

h5::File create_like(hid_t original, const std::filesystem::path& name) {
    const h5::Properties creation = h5::make_properties(H5P_FILE_CREATE);
    h5::check(H5Pset_userblock(creation, user_block_bytes(original)), action);
    take_order_settings(h5::open_object(original, "/"), creation);
    // A format after 1.8 is used only for what needs it, such as a virtual dataset.
    const h5::Properties access = h5::driver_access();
    h5::check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_LATEST), action);
    return h5::File(h5::check(H5Fcreate(name.c_str(), H5F_ACC_TRUNC, creation, access), action));
}

std::vector<std::string> copy_structure(const Input& input, const h5::ListedFile& original,
                                        hid_t copy, const Settings& options) {
    return Copier(input, original, copy, options).copy();
}

std::string users_comment(hid_t object) {
    return std::string(codec::without_record(h5::comment_of(object)));
}

void concerning(const std::string& path, const std::function<void()>& work) {
    try {
        work();
    } catch (...) {
        Failure::current().in(quote(path)).raise();
    }
}

}  // namespace cistern::repacking
