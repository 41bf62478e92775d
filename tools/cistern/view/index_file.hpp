/// \file
/// A small HDF5 file for a viewer, most of whose arrays lie in other files.
#pragma once

#include "input.hpp"
#include "new_file.hpp"

namespace cistern::program {

/// The absolute path of a file, with the symbolic links among its directories resolved.
[[nodiscard]] std::filesystem::path resolved(const std::filesystem::path& file);

/// The path of `data` from the directory of the file `user`.
[[nodiscard]] std::filesystem::path path_from(const std::filesystem::path& user,
                                              const std::filesystem::path& data);

/// A box of a dataset in some file.
struct Stored {
    std::filesystem::path file;
    std::string dataset;  ///< From the file's root.
    Type type;
    Shape shape;  ///< Of the dataset.
    Box part;

    /// All of a dataset.
    [[nodiscard]] static Stored in(const Snapshot& snapshot, const std::string& dataset,
                                   const Type& type, const Shape& shape);

    /// Some of its rows.
    [[nodiscard]] Stored rows(std::uint64_t first, std::uint64_t count) const;
};

/// It has a temporary name until `save`. Paths within it have no leading slash.
/// All members throw `IoError`.
class IndexFile {
public:
    explicit IndexFile(std::filesystem::path path) : file_(std::move(path)) {}

    void add_group(const std::string& path) { file_.model().require_group(path); }

    template <class T>
    void set_attribute(const std::string& group, std::string name, const T& value) {
        file_.model().require_group(group).attributes.set({std::move(name), to_value(value)});
    }

    [[nodiscard]] const std::filesystem::path& path() const noexcept { return file_.path(); }

    /// Has `parts` fill the boxes of an array, or makes that a link if one dataset is all of it. If
    /// a source is missing, floating-point numbers read as NaN.
    void add_array(const std::string& path, const Type& type, const Shape& shape,
                   const std::vector<std::pair<Stored, Box>>& parts);

    /// One number throughout, which takes no space.
    Stored add_uniform(const std::string& path, const Type& type, const Shape& shape, double value);

    /// Values of its own, compressed. `fill` is given the number of a row, and room for the rows
    /// from that one on.
    template <class T>
    Stored add_values(const std::string& path, const Shape& shape,
                      const std::function<void(std::uint64_t, std::span<T>)>& fill) {
        add_chunks(path, type_of<T>(), shape, [&](std::uint64_t first, std::span<std::byte> rows) {
            fill(first, {reinterpret_cast<T*>(rows.data()), rows.size() / sizeof(T)});
        });
        return Stored::in({file_.path()}, path, type_of<T>(), shape);
    }

    Stored add_list(const std::string& path, std::span<const std::int64_t> list) {
        return add_values<std::int64_t>(
            path, {list.size()}, [&](std::uint64_t first, std::span<std::int64_t> part) {
                std::ranges::copy(list.subspan(first, part.size()), part.begin());
            });
    }

    void save() { file_.save(); }

private:
    void add_chunks(const std::string& path, const Type& type, const Shape& shape,
                    const std::function<void(std::uint64_t, std::span<std::byte>)>& fill);

    NewFile file_;
};

}  // namespace cistern::program
