#include "xdmf/items.hpp"

#include "terminal.hpp"

#include <cistern/error.hpp>

#include <charconv>
#include <cstring>
#include <fstream>
#include <iostream>

namespace cistern::program {
namespace {

namespace fs = std::filesystem;

/// Readers trim an item's text, and take bytes above 127 for white space.
bool survives_trimming(char end) { return end > ' ' && end <= '~'; }

const char* number_type(const Type& type) {
    if (type.kind() == Type::Kind::floating_point) {
        return "Float";
    }
    if (type.kind() == Type::Kind::signed_integer) {
        return type.size() == 1 ? "Char" : "Int";
    }
    return type.size() == 1 ? "UChar" : "UInt";
}

}  // namespace

Node add_node(Node parent, const char* name,
              std::initializer_list<std::pair<const char*, std::string>> attributes) {
    Node node = parent.append_child(name);
    for (const auto& [key, value] : attributes) {
        node.append_attribute(key) = printable(value).c_str();
    }
    return node;
}

std::string exact_text(double number) {
    std::array<char, 400> text{};
    return {text.data(),
            std::to_chars(text.begin(), text.end(), number, std::chars_format::fixed).ptr};
}

std::string extents_text(const Shape& shape) {
    std::string text;
    for (const std::uint64_t extent : shape) {
        text.append(text.empty() ? "" : " ").append(std::to_string(extent));
    }
    return text;
}

bool is_addressable(const std::string& dataset) {
    return dataset.find(':') == std::string::npos && printable(dataset) == dataset;
}

Document::Document(fs::path file, bool full_paths)
    : file_(std::move(file)), full_paths_(full_paths) {
    add_node(xml_, "Xdmf", {{"Version", "2.0"}}).append_child("Domain");
}

std::string Document::reference_to(const fs::path& data) const {
    std::string path = full_paths_ ? resolved(data) : path_from(file_, data);
    if (printable(path) != path) {
        throw UsageError("XML cannot hold the name " + in_quotes(path) + "; rename the file");
    }
    path.insert(0, survives_trimming(path.front()) ? "" : "./");
    // Of three parts between colons, the first names the kind of storage.
    return path.find(':') == std::string::npos ? path : "FILE:" + path;
}

void Document::add_dataset(Node parent, const Stored& values, const Shape& shape,
                           const Type& read_as) {
    if (last_reference_.first != values.file) {
        last_reference_ = {values.file, reference_to(values.file)};
    }
    const auto add_item = [&](Node to, const Shape& extents) {
        return add_node(to, "DataItem",
                        {{"Dimensions", extents_text(extents)},
                         {"NumberType", number_type(read_as)},
                         {"Precision", std::to_string(read_as.size())}});
    };
    Node item = add_item(parent, shape);
    if (values.part.shape != values.shape) {
        item.append_attribute("ItemType") = "HyperSlab";
        const std::size_t axes = values.shape.size();
        const std::string selection = extents_text(values.part.offset) + ' ' +
                                      extents_text(Shape::filled(axes, 1)) + ' ' +
                                      extents_text(values.part.shape);
        add_node(item, "DataItem",
                 {{"Dimensions", extents_text({3, axes})},
                  {"NumberType", "Int"},
                  {"Precision", "8"},
                  {"Format", "XML"}})
            .text() = selection.c_str();
        item = add_item(item, values.shape);
    }
    item.append_attribute("Format") = "HDF";
    item.text() = (last_reference_.second + ':' + values.dataset +
                   (survives_trimming(values.dataset.back()) ? "" : "/."))
                      .c_str();
}

Stored Document::side_array(const std::string& key,
                            const std::function<Stored(IndexFile&, const std::string&)>& write) {
    if (!side_arrays_.contains(key)) {
        IndexFile file(
            fs::path(file_).replace_extension(std::to_string(side_arrays_.size()) + ".array"));
        Stored values = write(file, "values");
        file.save();
        side_arrays_.emplace(key, std::move(values));
    }
    return side_arrays_.at(key);
}

void Document::save() const {
    std::ofstream out(file_);
    xml_.save(out, "  ");
    out.close();
    if (!out) {
        throw IoError("cannot write " + in_quotes(file_.string()) + ": " + std::strerror(errno));
    }
    std::cout << printable(file_.string()) << '\n';
}

Node add_numbers(Node parent, const std::vector<double>& numbers) {
    std::string text;
    for (const double number : numbers) {
        const std::string digits = exact_text(number);
        text.append(text.empty() ? "" : " ").append(digits);
        text.append(digits.find('.') == std::string::npos ? ".0" : "");
    }
    const Node item = add_node(parent, "DataItem",
                               {{"Dimensions", std::to_string(numbers.size())},
                                {"NumberType", "Float"},
                                {"Precision", "8"},
                                {"Format", "XML"}});
    item.text() = text.c_str();
    return item;
}

Node add_collection(Node parent, const std::string& name, const char* kind) {
    return add_node(parent, "Grid",
                    {{"Name", name}, {"GridType", "Collection"}, {"CollectionType", kind}});
}

void add_time(Node grid, const std::string& value) {
    add_node(grid, "Time", {{"TimeType", "Single"}, {"Value", value}});
}

}  // namespace cistern::program
