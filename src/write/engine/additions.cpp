#include "write/engine/additions.hpp"

#include "base/message.hpp"
#include "base/nearby.hpp"
#include "format/encode/encode.hpp"
#include "hdf5/attribute.hpp"
#include "hdf5/file.hpp"
#include "hdf5/header.hpp"
#include "hdf5/linker.hpp"
#include "hdf5/scales.hpp"
#include "hdf5/text_attribute.hpp"

namespace cistern::engine {
namespace {

using plan::Additions;
using plan::Link;

/// The `NAME` of a scale.
std::string scale_name(const std::string& path, const plan::Scale& scale) {
    return scale.is_placeholder ? format::netcdf_dimension(scale.length).scale_name
                                : std::string(last_part(path));
}

/// The file as a virtual dataset names it.
std::string source_file(const Link& link) { return link.file.empty() ? "." : link.file; }

void add_scales(const h5::Linker& linker, hid_t group, const Additions& additions) {
    std::map<std::string_view, h5::Address> addresses;
    for (const auto& [path, scale] : additions.scales) {
        if (!h5::has_link(group, path)) {
            const format::Dataset wanted = format::netcdf_dimension(scale.length);
            h5::add_c_string(linker.add_empty(path, wanted.type, wanted.storage.shape),
                             format::placeholder_attribute, std::string(last_part(path)));
        }
        addresses[path] = h5::address_of(h5::open_object(group, path));
    }
    std::map<std::string_view, std::vector<h5::ScaleUser>> users;
    for (const auto& [path, scales] : additions.users) {
        const h5::Object dataset = h5::open_object(group, path);
        std::vector<h5::Address> own;
        for (const std::string& scale : scales) {
            users[scale].push_back(
                {h5::address_of(dataset), static_cast<std::int32_t>(own.size())});
            own.push_back(addresses.at(scale));
        }
        h5::set_scales(dataset, std::move(own));
    }
    for (const auto& [path, scale] : additions.scales) {
        h5::set_scale_users(h5::open_object(group, path), scale_name(path, scale), users[path]);
    }
}

format::Dataset virtual_dataset(const Link& link, const Type& type) {
    const Shape& shape = link.storage.shape;
    const Box all{Shape::filled(shape.size(), 0), shape};
    format::Dataset dataset{type, link.storage};
    dataset.layout = format::Virtual{{{source_file(link), link.original, all, all}}};
    format::check(dataset);
    return dataset;
}

}  // namespace

void apply_additions(hid_t file, std::uint64_t id, const Additions& additions) {
    const h5::Object group = h5::open_object(file, h5::find_iteration(file, id).value_or(""));
    const h5::Linker linker(group);
    for (const std::string& path : additions.removals) {
        linker.remove(path);
    }
    for (const std::string& path : additions.groups) {
        linker.add_group(path);
    }
    for (const Link& link : additions.links) {
        if (link.type) {
            linker.add_virtual(link.path, *link.type, link.storage, source_file(link),
                               link.original);
        } else {
            linker.add_link(link.path, link.file, link.original);
        }
    }
    h5::AttributeWriter writer;
    for (const auto& [owner, changes] : additions.attributes) {
        const std::string path = owner.value_or("");
        for (const auto& removal : changes.removals()) {
            h5::remove_attribute(group, path, removal.first);
        }
        for (const format::Attribute& attribute : changes.values().all()) {
            h5::remove_attribute(group, path, attribute.name);
            writer.create(group, path, attribute.name, attribute.value);
        }
    }
    add_scales(linker, group, additions);
}

void apply_additions(format::Model& model, const std::string& group, const Additions& additions) {
    const auto in_file = [&](const std::string& path) {
        return path.empty() ? group : concat(group, '/', path);
    };
    for (const std::string& path : additions.groups) {
        model.require_group(in_file(path));
    }
    for (const Link& link : additions.links) {
        if (link.type) {
            model.add(in_file(link.path), virtual_dataset(link, *link.type));
        } else {
            model.add(in_file(link.path), format::ExternalLink{link.file, link.original});
        }
    }
    for (const auto& [owner, changes] : additions.attributes) {
        for (const format::Attribute& attribute : changes.values().all()) {
            model.find(in_file(owner.value_or("")))->attributes.set(attribute);
        }
    }
    for (const auto& [path, scale] : additions.scales) {
        if (scale.is_placeholder) {
            model.add(in_file(path), format::netcdf_dimension(scale.length))
                .attributes.set(
                    format::c_string_attribute(format::placeholder_attribute, last_part(path)));
        }
        model.find(in_file(path))->dataset()->scale_name = scale_name(path, scale);
    }
    for (const auto& [path, scales] : additions.users) {
        std::ranges::transform(
            scales, std::back_inserter(model.find(in_file(path))->dataset()->scales), in_file);
    }
}

}  // namespace cistern::engine
