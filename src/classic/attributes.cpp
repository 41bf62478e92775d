#include "classic/attributes.hpp"

#include "base/limits.hpp"
#include "base/message.hpp"
#include "base/path.hpp"
#include "base/reserved.hpp"
#include "hdf5/native.hpp"
#include "hdf5/space.hpp"

#include <algorithm>
#include <cstring>

namespace cistern::classic {
namespace {

/// A value as bytes that can be sent. Ranks change a file's metadata in step only if they all give
/// HDF5 values of the same size, so they all store rank 0's.
class Sendable {
public:
    Sendable(const AttributeData& data, std::size_t count)
        : type_(data.type.getDataType()), buffer_(data.buffer), count_(count) {
        if (H5Tis_variable_str(type_) > 0) {
            for (const char* text : std::span(static_cast<const char* const*>(buffer_), count)) {
                bytes.append(text != nullptr ? text : "").push_back('\0');
            }
        } else if (!h5::has_pointers(type_)) {
            bytes.assign(static_cast<const char*>(buffer_), count * h5::size_of(type_));
        }
    }

    /// The value that `bytes` holds now. It is valid as long as this object.
    RawValue value(hid_t space) {
        if (bytes.empty()) {
            return {type_, space, buffer_};
        }
        if (H5Tis_variable_str(type_) > 0) {
            for (const char* text = bytes.data(); texts_.size() < count_;
                 text += std::strlen(text) + 1) {
                texts_.push_back(text);
            }
            return {type_, space, static_cast<const void*>(texts_.data())};
        }
        if (bytes.size() == count_ * h5::size_of(type_)) {
            return {type_, space, bytes.data()};
        }
        resized_ = h5::Datatype(h5::check(H5Tcopy(type_), "copy a type"));
        h5::check(H5Tset_size(resized_, bytes.size() / count_), "resize a string");
        return {resized_, space, bytes.data()};
    }

    std::string bytes;

private:
    hid_t type_;
    const void* buffer_;
    std::size_t count_;
    std::vector<const char*> texts_;
    h5::Datatype resized_;
};

std::string show_attribute(const AttributeName& name) {
    const std::string id = std::to_string(name.holder.id);
    if (name.is_global) {
        return "the global attribute " + show(name.text) + " in iteration " + id;
    }
    return "the attribute " + show(name.text) + " of " +
           (name.holder.text != nullptr ? show(name.holder) : "iteration " + id);
}

/// The length of a string counts as part of its value, on which ranks may differ.
std::string show_attribute(const AttributeData& data) {
    const h5::Quiet quiet;
    const hid_t type = data.type.getDataType();
    const bool is_text = H5Tget_class(type) == H5T_STRING && H5Tis_variable_str(type) == 0;
    return (is_text ? "text" : show(data.type)) + ' ' + show(data.ndims, data.size);
}

/// Checks the whole name, and returns the path of the object that holds the attribute.
std::string holder_path(const AttributeName& name) {
    if (name.text == nullptr) {
        throw UsageError("expected an attribute's name, received NULL");
    }
    validate_attribute_name(name.text);
    const std::string iteration = iteration_path(name.holder.id);
    if (name.is_global) {
        return SDC_GROUP_CUSTOM;
    }
    const char* const holder = name.holder.text;
    const bool is_iteration = holder == nullptr || (*holder != '\0' && normal_path(holder).empty());
    return is_iteration ? iteration : object_path(name.holder);
}

Shape checked_shape(const AttributeData& data) {
    if (data.buffer == nullptr) {
        throw UsageError("expected a value, received NULL");
    }
    const Shape shape = to_shape(data.size, data.ndims);
    if (shape.elements() > limits::attribute_bytes / element_bytes(data.type)) {
        throw UsageError(concat("expected a value of at most ", limits::attribute_bytes, " bytes"));
    }
    return data.ndims == 1 && data.size == Dimensions() ? Shape() : shape;
}

std::shared_ptr<const AttributeCopy> copy_of(CollectorState& state, const AttributeName& name,
                                             const Dimensions* position) {
    std::string path;
    const std::uint64_t piece = state.begin(
        {name.is_global ? Need::read : Need::attribute, "read " + show_attribute(name)}, [&] {
            path = holder_path(name);
            return state.piece_at(position);
        });
    const hid_t file = state.file(name.holder.id, Missing::fail, piece);
    return state.together([&] {
        // All ranks read it, since that bears on where HDF5 puts later strings.
        const auto stored =
            std::make_shared<const AttributeCopy>(open_attribute(file, path, name.text));
        const auto own =
            state.own_attributes().find({state.file_key(name.holder.id), path, name.text});
        return own != state.own_attributes().end() ? own->second : stored;
    });
}

}  // namespace

void write_attribute(CollectorState& state, const AttributeName& name, const AttributeData& data) {
    std::string path;
    h5::Space space;
    Sendable sendable = state.begin(
        {Need::write, "write " + show_attribute(name) + " as " + show_attribute(data)}, [&] {
            path = holder_path(name);
            refuse_reserved_attribute(name.text);
            const Shape shape = checked_shape(data);
            space = h5::make_space(shape);
            return Sendable(data, shape.elements());
        });
    const std::string own = sendable.bytes;
    state.comm().broadcast(sendable.bytes);

    const hid_t file = state.file_to_change(name.holder.id, Missing::create, path, Change::amend);
    state.reserve_space(sendable.bytes.size());
    state.together([&] {
        const auto [location, from_there] = state.locate(file, path);
        store_attribute(location, from_there, name.text, sendable.value(space));
        if (!name.is_global) {
            state.note_iteration(file, name.holder.id);
        }
        const CollectorState::AttributeKey key{state.file_key(name.holder.id), path, name.text};
        state.own_attributes().erase(key);
        if (own != sendable.bytes) {
            state.own_attributes()[key] = std::make_shared<const AttributeCopy>(
                name.text, RawValue{data.type.getDataType(), space, data.buffer});
        }
    });
}

splash::AttributeInfo find_attribute(CollectorState& state, const AttributeName& name,
                                     const Dimensions* position) {
    return splash::AttributeInfo(copy_of(state, name, position));
}

void read_attribute(CollectorState& state, const AttributeName& name, const Dimensions* position,
                    void* buffer) {
    const auto copy = copy_of(state, name, position);
    state.together([&] { copy->read(copy->type(), buffer); });
}

}  // namespace cistern::classic
