/// \file
/// Reading one iteration, or any HDF5 file.
#pragma once

#include <cistern/block.hpp>
#include <cistern/data.hpp>

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace cistern {

namespace reader {
class Source;
}

/// One step of a dataset's filter pipeline.
struct FilterInfo {
    int id = 0;        ///< As registered with The HDF Group.
    std::string name;  ///< `shuffle`, `gzip`, `zstd`, `lz4`, `fletcher32`, ...
    std::vector<unsigned> parameters;
};

struct DatasetInfo {
    Shape shape;  ///< Without axes for a scalar; `{0}` for a null dataspace.
    Type type;
    Shape chunks;  ///< Empty unless the dataset is chunked.
    std::vector<FilterInfo> filters;
    std::uint64_t stored_bytes = 0;
    bool resizable = false;
};

struct AttributeInfo {
    Shape shape;  ///< Without axes for a single value; `{0}` for a null dataspace.
    Type type;
};

/// A committed iteration. Every member is local, and so are its errors: ranks may read different
/// things, or nothing. Copies share one handle, which takes no file lock and never mixes an
/// iteration with its replacement.
///
/// Reads convert byte order and number type. They throw `NotFoundError` for a missing name,
/// `UsageError` for a bad box or buffer, `MismatchError` for a value that the requested type cannot
/// hold, `MissingFilterError`, and `FormatError` for damage.
class Reader {
public:
    /// For the library's own use.
    explicit Reader(std::shared_ptr<reader::Source> source) noexcept;

    /// Opens any HDF5 file, without MPI. Names are relative to `/`.
    [[nodiscard]] static Reader open_file(const std::filesystem::path& path);

    /// Full relative paths, sorted.
    [[nodiscard]] std::vector<std::string> datasets() const;
    [[nodiscard]] std::vector<std::string> groups() const;

    /// Whether there is a dataset or a group of this name.
    [[nodiscard]] bool contains(std::string_view name) const;

    [[nodiscard]] DatasetInfo info(std::string_view name) const;

    /// This rank's even part along axis 0; without MPI, all of it.
    [[nodiscard]] Box share(std::string_view name) const;

    /// The regions that have storage. They do not overlap.
    [[nodiscard]] std::vector<Box> blocks(std::string_view name) const;

    /// The whole dataset, in C order. `T` is an `Element` or `std::string`.
    template <class T>
    [[nodiscard]] std::vector<T> read(std::string_view name) const;

    template <class T>
    [[nodiscard]] std::vector<T> read(std::string_view name, const Box& box) const;

    /// Reads a `placed` block into the caller's range, or `member` of one; with `within`, the rest
    /// of the buffer is untouched. `joined()` stands for the whole dataset.
    template <class Range>
    void read_into(std::string_view name, Range&& range, const Block& block = joined()) const;

    /// The type-erased form of `read_into`.
    void read_bytes(std::string_view name, const MutableBuffer& buffer, const Block& block) const;

    /// The names of the attributes of a dataset, a group or the iteration (`""`), sorted.
    [[nodiscard]] std::vector<std::string> attributes(std::string_view path) const;
    [[nodiscard]] AttributeInfo attribute_info(std::string_view path, std::string_view name) const;

    /// `T` is an `Element`, `std::string`, a `std::vector` of either, or `Value` for whatever is
    /// stored (with strings at a fixed length, and enumerations as integers).
    template <class T>
    [[nodiscard]] T attribute(std::string_view path, std::string_view name) const;

    /// The same for the file's root group.
    [[nodiscard]] std::vector<std::string> file_attributes() const;
    [[nodiscard]] AttributeInfo file_attribute_info(std::string_view name) const;
    template <class T>
    [[nodiscard]] T file_attribute(std::string_view name) const;

private:
    std::shared_ptr<reader::Source> source_;
};

}  // namespace cistern
