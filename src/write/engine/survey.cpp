#include "write/engine/survey.hpp"

#include "base/wire.hpp"
#include "format/decode/native_type.hpp"
#include "hdf5/decoded_file.hpp"
#include "hdf5/listed_file.hpp"
#include "hdf5/naming.hpp"
#include "hdf5/scales.hpp"
#include "hdf5/storage.hpp"
#include "hdf5/walk.hpp"
#include "read/dataset.hpp"
#include "write/config/dimensions.hpp"
#include "write/plan/requests.hpp"
#include "write/precision/meaning.hpp"

#include <bit>

namespace cistern::engine {
namespace {

struct FoundLink {
    std::string path;
    bool is_hard;
};

void pack_form(Packer& out, hid_t dataset, const std::vector<std::byte>& fill) {
    const precision::Precision precision = precision::recorded_precision(dataset);
    out.text({reinterpret_cast<const char*>(fill.data()), fill.size()});
    out.choice(precision.significant_bits.value_or(0)).flag(precision.tolerance.has_value());
    if (precision.tolerance) {
        out.number(std::bit_cast<std::uint64_t>(*precision.tolerance));
    }
}

void unpack_form(Unpacker& in, ExistingObject& found) {
    const auto fill = std::as_bytes(std::span<const char>(in.text()));
    found.storage.fill.assign(fill.begin(), fill.end());
    if (const int bits = in.choice<int>(); bits != 0) {
        found.precision.significant_bits = bits;
    }
    if (in.flag()) {
        found.precision.tolerance = std::bit_cast<double>(in.number());
    }
}

void pack_notes(Packer& out, const precision::Notes& notes) {
    out.number(notes.size());
    for (const auto& [name, value] : notes) {
        plan::pack_value(out.text(name), value);
    }
}

precision::Notes unpack_notes(Unpacker& in) {
    precision::Notes notes;
    for (std::uint64_t left = in.number(); left > 0; --left) {
        notes.insert({std::string(in.text()), plan::ValueView(in).copy()});
    }
    return notes;
}

void pack_dataset(Packer& out, const h5::DecodedFile& file, hid_t dataset) {
    const format::decode::Dataset stored = read_dataset(file.object(dataset));
    const Type type = native_type(stored.type);
    if (out.flag(is_writable(type)); is_writable(type)) {
        out.type(type);
    }
    const Storage storage = h5::storage_of(dataset);
    out.shape(storage.shape).shape(storage.chunk).flag(storage.resizable).flag(storage.is_compact);
    pack_form(out, dataset, reader::chosen_fill(file, stored, type));
    out.number(storage.pipeline.size());
    for (const Filter& filter : storage.pipeline) {
        out.choice(filter.id).flag(filter.optional).number(filter.parameters.size());
        for (const unsigned parameter : filter.parameters) {
            out.number(parameter);
        }
    }
}

void unpack_dataset(Unpacker& in, ExistingObject& found) {
    if (in.flag()) {
        found.type = in.type();
    }
    found.storage.shape = in.shape();
    found.storage.chunk = in.shape();
    found.storage.resizable = in.flag();
    found.storage.is_compact = in.flag();
    unpack_form(in, found);
    found.storage.pipeline.resize(in.number());
    for (Filter& filter : found.storage.pipeline) {
        filter = {in.choice<int>(), in.flag(), std::vector<unsigned>(in.number())};
        for (unsigned& parameter : filter.parameters) {
            parameter = in.choice<unsigned>();
        }
    }
}

}  // namespace

std::string survey(hid_t group) {
    const h5::DecodedFile file(group);
    std::vector<FoundLink> links;
    h5::for_each_link_below(group, ".", h5::Order::any, [&](const char* path, const auto& link) {
        links.push_back({path, link.type == H5L_TYPE_HARD});
    });
    Packer out;
    for (const auto& [path, is_hard] : links) {
        const h5::Object object = is_hard ? h5::open_object(group, path) : h5::Object();
        const H5I_type_t kind = is_hard ? h5::kind_of_object(object) : H5I_BADID;
        out.text(path);
        if (!is_hard) {
            out.choice(h5::open_within_file(group, path).is_open()
                           ? ExistingObject::Kind::inner_link
                           : ExistingObject::Kind::link);
        } else if (kind == H5I_DATASET) {
            pack_dataset(out.choice(ExistingObject::Kind::dataset), file, object);
            config::pack_names(out, h5::own_axis_names(object, group, path));
            out.flag(h5::is_placeholder(object));
        } else {
            out.choice(kind == H5I_GROUP ? ExistingObject::Kind::group
                                         : ExistingObject::Kind::other);
        }
        pack_notes(out,
                   is_hard ? precision::read_notes(file.object(object), path) : precision::Notes());
    }
    return out.take();
}

std::vector<ExistingObject> decode_survey(std::string_view bytes) {
    std::vector<ExistingObject> contents;
    for (Unpacker in(bytes); !in.at_end();) {
        contents.push_back({std::string(in.text()), in.choice<ExistingObject::Kind>()});
        if (contents.back().kind == ExistingObject::Kind::dataset) {
            unpack_dataset(in, contents.back());
            contents.back().dimensions = config::unpack_names(in);
            contents.back().is_placeholder = in.flag();
        }
        contents.back().notes = unpack_notes(in);
    }
    return contents;
}

}  // namespace cistern::engine
