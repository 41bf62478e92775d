/// \file
/// The elements of XDMF 2, spelled so that the readers of ParaView and VisIt understand them.
#pragma once

#include "commands.hpp"
#include "view/computed.hpp"

#include <pugixml.hpp>

namespace cistern::program {

using Node = pugi::xml_node;

/// Adds an element with these attributes, whose values are made `printable`.
Node add_node(Node parent, const char* name,
              std::initializer_list<std::pair<const char*, std::string>> attributes);

/// The shortest digits that read back exactly. There is no exponent, which a `Function` lacks.
[[nodiscard]] std::string exact_text(double number);
/// As in `4 6`.
[[nodiscard]] std::string extents_text(const Shape& shape);

/// Whether XDMF can refer to a dataset of this name.
[[nodiscard]] bool is_addressable(const std::string& dataset);

/// An XDMF file in the making.
class Document {
public:
    Document(std::filesystem::path file, bool full_paths);

    [[nodiscard]] Node domain() const { return xml_.child("Xdmf").child("Domain"); }

    /// A `DataItem` that has the viewer read values, in this `shape`, as numbers of type `read_as`.
    /// \throws UsageError if XML cannot hold the file's name.
    void add_dataset(Node parent, const Stored& values, const Shape& shape, const Type& read_as);

    /// An array in a file of its own beside this one, as in `sim.0.array` for `sim.xmf`. Unless one
    /// has the same `key`, `write` adds it to that file at the given path. \throws IoError
    [[nodiscard]] Stored side_array(
        const std::string& key, const std::function<Stored(IndexFile&, const std::string&)>& write);

    /// One that no other call gives.
    [[nodiscard]] std::string unique_text() { return "item " + std::to_string(texts_++); }

    /// Writes the file and prints its name. \throws IoError
    void save() const;

private:
    [[nodiscard]] std::string reference_to(const std::filesystem::path& data) const;

    pugi::xml_document xml_;
    std::filesystem::path file_;
    bool full_paths_;
    std::pair<std::filesystem::path, std::string> last_reference_;
    ComputedArrays side_arrays_;
    std::size_t texts_ = 0;
};

Node add_numbers(Node parent, const std::vector<double>& numbers);
Node add_collection(Node parent, const std::string& name, const char* kind);
void add_time(Node grid, const std::string& value);

/// Describes the datasets that libSplash's domain collectors wrote, in the form that users of
/// `splash2xdmf.py` expect.
Status write_splash_xdmf(const std::vector<Snapshot>& snapshots,
                         const std::filesystem::path& output, const Xdmf& command);

}  // namespace cistern::program
