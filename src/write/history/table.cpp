#include "write/history/table.hpp"

#include "base/message.hpp"
#include "hdf5/attribute.hpp"
#include "hdf5/cut.hpp"
#include "hdf5/dataset.hpp"
#include "hdf5/file.hpp"
#include "hdf5/properties.hpp"
#include "hdf5/scales.hpp"
#include "hdf5/space.hpp"
#include "hdf5/types.hpp"
#include "read/history.hpp"

#include <algorithm>

namespace cistern::history {
namespace {

using h5::check;
using reader::history_axis;

/// Every write stores the last chunk of each column anew, so chunks are small.
constexpr std::uint64_t chunk_rows = 1024;

/// An empty dataset that can grow. Unwritten elements read as `fill`.
h5::Dataset create_dataset(hid_t file, const std::string& name, const Value& fill) {
    const Storage storage{.shape = {0}, .chunk = {chunk_rows}, .pipeline = {}, .resizable = true};
    const h5::Datatype type = h5::to_hdf5(fill.type);
    const h5::Properties creation = h5::creation_properties(storage, h5::Fill::by_hdf5);
    h5::set_fill(creation, type, fill.bytes);
    const h5::Properties naming = h5::make_properties(H5P_LINK_CREATE);
    check(H5Pset_char_encoding(naming, H5T_CSET_UTF8), "create the column", name);
    return h5::Dataset(check(H5Dcreate2(file, name.c_str(), type, h5::make_space({0}, true), naming,
                                        creation, H5P_DEFAULT),
                             "create the column", name));
}

h5::Dataset open_dataset(hid_t file, const std::string& name) {
    return h5::Dataset(check(H5Dopen2(file, name.c_str(), H5P_DEFAULT), "open the column", name));
}

/// Sorted. Others may have put datasets of their own beside them.
std::vector<std::string> columns_of(hid_t file) {
    std::vector<std::string> names = h5::link_names(file, "/");
    std::erase_if(names, [&](const std::string& name) {
        const h5::Object object = h5::follow_link(file, name);
        return name == history_axis || !object.is_open() ||
               h5::kind_of_object(object) != H5I_DATASET ||
               h5::own_axis_names(object, file, name) != std::vector<std::string>{history_axis} ||
               !h5::storage_of(object).resizable;
    });
    return names;
}

/// Returns the names of all columns.
std::vector<std::string> add_missing_columns(hid_t file, const Rows& rows) {
    const std::vector<std::string> old = columns_of(file);
    std::vector<std::string> all = old;
    const h5::Dataset axis = open_dataset(file, history_axis);
    const Value nan = to_value(std::numeric_limits<double>::quiet_NaN());
    h5::AttributeWriter attributes;
    for (const Rows::Column& column : rows.columns()) {
        if (column.values.empty() || std::ranges::binary_search(old, column.name)) {
            continue;
        }
        if (h5::has_link(file, column.name)) {
            throw MismatchError(concat("it has a ", quote(column.name), " that is no column"));
        }
        const h5::Dataset dataset = create_dataset(file, column.name, nan);
        attributes.create(dataset, "_FillValue", nan);
        h5::set_scales(dataset, {h5::address_of(axis)});
        all.push_back(column.name);
    }
    if (all.size() > old.size()) {
        std::vector<h5::ScaleUser> users;
        users.reserve(all.size());
        for (const std::string& name : all) {
            users.push_back({h5::address_of(open_dataset(file, name)), 0});
        }
        h5::set_scale_users(axis, history_axis, users);
    }
    return all;
}

void set_length(hid_t file, const std::string& name, std::uint64_t kept, std::uint64_t length) {
    h5::Dataset dataset = open_dataset(file, name);
    const auto resize = [&](hsize_t rows) { check(H5Dset_extent(dataset, &rows), "resize", name); };
    if (const Storage storage = h5::storage_of(dataset); storage.shape[0] > kept) {
        if (!storage.pipeline.empty()) {  // It has been repacked.
            h5::prepare_cut(dataset, {kept}, [] {});
            dataset.close();
            dataset = open_dataset(file, name);
        }
        resize(kept);
    }
    resize(length);
    dataset.close();
}

template <class Number>
void write_values(hid_t file, const std::string& name, std::uint64_t first,
                  const std::vector<Number>& values) {
    if (!values.empty()) {
        h5::Dataset dataset = open_dataset(file, name);
        h5::write_box(dataset, h5::to_hdf5(type_of<Number>()), {{first}, {values.size()}},
                      values.data(), name);
        dataset.close();
    }
}

}  // namespace

void start_table(hid_t file) {
    h5::AttributeWriter().create(file, reader::history_attribute, to_value(std::int32_t{1}));
    h5::set_scale_users(create_dataset(file, history_axis, {type_of<std::int64_t>(), {}, {}}),
                        history_axis, {});
}

void extend_table(hid_t file, std::uint64_t kept, const Rows& rows) {
    std::vector<std::string> names = add_missing_columns(file, rows);
    names.emplace_back(history_axis);
    for (const std::string& name : names) {
        set_length(file, name, kept, kept + rows.iterations().size());
    }
    write_values(file, history_axis, kept, rows.iterations());
    for (const Rows::Column& column : rows.columns()) {
        write_values(file, column.name, kept, column.values);
    }
}

}  // namespace cistern::history
