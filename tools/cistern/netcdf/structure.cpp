#include "netcdf/structure.hpp"

#include "base/cast.hpp"
#include "base/codec/bytes.hpp"
#include "names.hpp"
#include "terminal.hpp"

#include <algorithm>

namespace cistern::program::netcdf {
namespace {

/// netCDF refuses a file with a name that is not UTF-8, or is longer than this.
constexpr std::size_t longest_name = 255;

std::string legal(const std::string& name) {
    std::string shown = printable(name);
    std::ranges::replace(shown, '/', '_');
    if (shown.size() > longest_name) {
        throw UsageError("netCDF allows no name as long as " + in_quotes(shown));
    }
    return shown;
}

std::string legal_path(const std::string& group) {
    return group.empty() ? "" : joined_path(legal_path(parent_of(group)), legal(leaf_of(group)));
}

/// An attribute has at most one axis, and a struct gives one for each member.
void add_attribute(format::Attributes& attributes, const std::string& name, const Value& value) {
    std::vector<std::byte> buffer;
    for (const Part& part : parts_of(value.type)) {
        const std::span<const std::byte> bytes = part.of(value.bytes, value.type, buffer);
        const std::size_t count = bytes.size() / part.written.size();
        attributes.set(
            {legal(name + part.field.name),
             {part.written, count == 1 ? Shape() : Shape{count}, {bytes.begin(), bytes.end()}}});
    }
}

class Structure {
public:
    Structure(const stack::Stack& stack, NewFile& file, Remarks& remarks)
        : stack_(stack), file_(file), remarks_(remarks) {}

    std::vector<Destination> lay_out() {
        for (const auto& [group, attributes] : stack_.groups) {
            taken_.insert(legal_path(group));
            format::Object& object = file_.model().require_group(legal_path(group));
            for (const auto& [name, value] : attributes) {
                add_attribute(object.attributes, name, value);
            }
        }
        for (const stack::Dimension& dimension : stack_.dimensions) {
            const std::string path = path_of(dimension.group, dimension.name);
            lengths_.emplace(path, dimension.length);
            taken_.insert(path);
        }
        for (const stack::Array& array : stack_.arrays) {
            taken_.insert(path_of(array.group, array.name));
        }
        std::vector<Destination> destinations;
        destinations.reserve(stack_.arrays.size());
        for (const stack::Array& array : stack_.arrays) {
            Destination added{&array, parts_of(array.values.type()), {}};
            for (const Part& part : added.parts) {
                added.variables.push_back(&add_variable(array, part));
            }
            destinations.push_back(std::move(added));
        }
        for (const auto& [path, length] : lengths_) {
            if (file_.model().find(path) == nullptr) {
                file_.model().add(path, format::netcdf_dimension(length));
            }
        }
        // xarray's way to mark the coordinates that no variable names.
        for (const auto& [group, names] : loose_coordinates_) {
            file_.model().require_group(group).attributes.set({"coordinates", to_value(names)});
        }
        return destinations;
    }

private:
    static std::string path_of(const std::string& group, const std::string& name) {
        return joined_path(legal_path(group), legal(name));
    }

    /// The path of the nearest dimension of that name.
    [[nodiscard]] std::string dimension_for(std::string group, const std::string& name) const {
        while (!lengths_.contains(path_of(group, name)) && !group.empty()) {
            group = parent_of(group);
        }
        return path_of(group, name);
    }

    std::string unused(std::string path) {
        while (!taken_.insert(path).second) {
            path += '_';
        }
        return path;
    }

    /// For the letters of a text or the numbers of an array, as in `string8`.
    std::string extra_dimension(const std::string& group, const char* stem, std::uint64_t length) {
        const std::string wish = path_of(group, stem + std::to_string(length));
        const auto [known, is_new] = extra_dimensions_.try_emplace(wish);
        if (is_new) {
            known->second = unused(wish);
            lengths_.emplace(known->second, length);
        }
        return known->second;
    }

    format::Object& add_variable(const stack::Array& array, const Part& part) {
        const bool is_text = part.written.kind() == Type::Kind::string;
        format::Dataset dataset{is_text ? Type::string(1) : part.written, {}};
        for (const std::string& name : array.dimensions) {
            dataset.scales.push_back(dimension_for(array.group, name));
        }
        for (const std::uint64_t length : part.extents) {
            dataset.scales.push_back(extra_dimension(array.group, "length", length));
        }
        if (is_text) {
            dataset.scales.push_back(extra_dimension(array.group, "string", part.written.size()));
        }
        std::vector<std::uint64_t> shape;
        shape.reserve(dataset.scales.size());
        for (const std::string& scale : dataset.scales) {
            shape.push_back(lengths_.at(scale));
        }
        dataset.storage.shape = shape;
        shape.push_back(dataset.type.size());
        const std::uint64_t bytes = Shape(shape).elements();
        dataset.layout = format::Contiguous{bytes == 0 ? format::no_address : file_.take(bytes)};

        std::string path = path_of(array.group, array.name + part.field.name);
        const bool is_scale = dataset.scales == std::vector{path};
        if (is_scale) {
            dataset.scale_name = leaf_of(path);
            dataset.scales.clear();
        } else if (lengths_.contains(path)) {  // Only numbers can be a dimension's coordinates.
            path = unused(path + "_label");
        } else if (!part.field.name.empty()) {
            path = unused(path);
        }
        if (array.is_coordinate && !is_scale && leaf_of(path).find(' ') == std::string::npos) {
            std::string& names = loose_coordinates_[parent_of(path)];
            names += (names.empty() ? "" : " ") + leaf_of(path);
        }
        if (part.stored.size() > part.written.size()) {
            remarks_.add(in_quotes(path) + " is rounded to float64, netCDF's widest type");
        }
        format::Object& variable = file_.model().add(path, std::move(dataset));
        add_attributes(variable, array, part);
        return variable;
    }

    static void add_attributes(format::Object& variable, const stack::Array& array,
                               const Part& part) {
        const bool is_numeric = is_number(part.stored);
        for (const auto& [name, value] : array.attributes) {
            if (name != "_FillValue" && name != "missing_value") {
                add_attribute(variable.attributes, name, value);
            } else if (is_numeric && part.extents.empty() && value.type == array.values.type()) {
                std::vector<std::byte> buffer;
                const std::span<const std::byte> marks = part.of(value.bytes, value.type, buffer);
                if (!part.field.name.empty() && codec::are_zeros(marks)) {
                    continue;  // A zero is what a struct's mark has for an unmarked member.
                }
                add_attribute(variable.attributes, name,
                              {part.written, value.shape, {marks.begin(), marks.end()}});
                if (name == "_FillValue" && marks.size() == part.written.size()) {
                    variable.dataset()->storage.fill.assign(marks.begin(), marks.end());
                }
            }
        }
        if (part.stored.kind() == Type::Kind::boolean) {  // By this, xarray gives them back.
            variable.attributes.set({"dtype", to_value("bool")});
        }
    }

    const stack::Stack& stack_;
    NewFile& file_;
    Remarks& remarks_;
    std::set<std::string> taken_;                   ///< All paths.
    std::map<std::string, std::uint64_t> lengths_;  ///< Of the dimensions, by their paths.
    std::map<std::string, std::string> extra_dimensions_;
    std::map<std::string, std::string> loose_coordinates_;  ///< By group.
};

}  // namespace

std::vector<Destination> lay_out(const stack::Stack& stack, NewFile& file, Remarks& remarks) {
    return Structure(stack, file, remarks).lay_out();
}

}  // namespace cistern::program::netcdf
