/// \file
/// Reading one iteration, or any HDF5 file.
#pragma once

#include <cistern/block.hpp>
#include <cistern/data.hpp>

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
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
    std::optional<Value> fill = {};  ///< What unwritten elements read as, unless that is zero.
    std::vector<std::string> dimensions = {};  ///< The names of its axes, if all have one.
};

struct AttributeInfo {
    Shape shape;  ///< Without axes for a single value; `{0}` for a null dataspace.
    Type type;
};

/// A name in a file, and what it leads to.
struct LinkInfo {
    enum class Kind : std::uint8_t { hard, soft, external };
    enum class Target : std::uint8_t {
        dataset,
        group,
        named_type,
        known_group,  ///< A group that is listed, with its members, under the name `same_as`.
        nothing,      ///< A soft or external link whose object is missing.
        damaged,      ///< An object that does not open, or a group whose links cannot be read.
        unreadable,   ///< The same, for any other cause than damage.
    };

    std::string path;
    Kind kind = Kind::hard;
    Target target = Target::nothing;
    std::string destination = {};  ///< Where a soft or external link points, in words.
    std::string same_as = {};
    std::string fault = {};  ///< Why it is damaged or unreadable.
};

/// Whether a reader checks a file's seal. Without that, damage may read as wrong values, so it is
/// only for saving what can be saved.
enum class Checking : std::uint8_t { on, off };

/// What a read returns a vector of.
template <class T>
concept Readable = Element<T> || std::same_as<T, std::string>;

namespace detail {

/// A vector that a read sizes and fills.
struct Sink {
    std::optional<Type> type;                  ///< Nothing for `std::string`.
    std::function<void*(std::size_t)> resize;  ///< Returns the first element.
};

/// Asks for large pages under memory that is about to be filled, if there is much of it.
void expect_filling(void* memory, std::size_t bytes) noexcept;

/// The vector that `fill` makes of a `Sink`.
template <Readable T, class Fill>
[[nodiscard]] std::vector<T> collect(const Fill& fill) {
    using Held = std::conditional_t<std::same_as<T, bool>, std::uint8_t, T>;
    std::vector<Held> values;
    Sink sink{std::nullopt, [&values](std::size_t count) -> void* {
                  values.reserve(count);
                  expect_filling(values.data(), count * sizeof(Held));
                  values.resize(count);
                  return values.data();
              }};
    if constexpr (Element<T>) {
        sink.type = type_of<T>();
    }
    fill(sink);
    if constexpr (std::same_as<T, bool>) {
        return std::vector<bool>(values.begin(), values.end());
    } else {
        return values;
    }
}

template <class Range>
concept MutableElements =
    std::ranges::contiguous_range<Range> && std::ranges::sized_range<Range> &&
    std::ranges::borrowed_range<Range> && Element<std::ranges::range_value_t<Range>> &&
    !std::is_const_v<std::remove_reference_t<std::ranges::range_reference_t<Range>>>;

/// Memory that a read may change, and that outlives the call.
template <class Range>
concept Destination =
    MutableElements<Range> ||
    (is_member_view<std::remove_cvref_t<Range>> &&
     !std::is_const_v<std::remove_pointer_t<decltype(std::remove_cvref_t<Range>::first)>>);

template <class Range>
[[nodiscard]] MutableBuffer to_destination(Range& range) {
    if constexpr (is_member_view<std::remove_const_t<Range>>) {
        return {type_of<std::remove_pointer_t<decltype(range.first)>>(),
                reinterpret_cast<std::byte*>(range.first), range.count, range.stride_bytes};
    } else {
        return {type_of<std::ranges::range_value_t<Range>>(),
                reinterpret_cast<std::byte*>(std::ranges::data(range)),
                static_cast<std::size_t>(std::ranges::size(range)), 0};
    }
}

struct AttributeName {
    std::optional<std::string_view> path;  ///< Nothing for the file's root group.
    std::string_view name;
};

}  // namespace detail

/// A committed iteration. Every member is local, and so are its errors: ranks may read different
/// things, or nothing. Copies share one handle, which takes no file lock and never mixes an
/// iteration with its replacement. Any number of threads may use it at once.
///
/// Reads convert byte order and number type. They throw `NotFoundError` for a missing name,
/// `UsageError` for a bad box or buffer, `MismatchError` for a value that the requested type cannot
/// hold, `MissingFilterError`, and `FormatError` for damage.
class Reader {
public:
    /// For the library's own use.
    explicit Reader(std::shared_ptr<const reader::Source> source) noexcept;

    /// Opens any HDF5 file, without MPI. Names are relative to `/`. One read uses at most
    /// `threads` threads; with 0, this process's share of the cores.
    [[nodiscard]] static Reader open_file(const std::filesystem::path& path,
                                          std::size_t threads = 0,
                                          Checking checking = Checking::on);

    /// Whether all that is read from its file is checked against a seal.
    [[nodiscard]] bool is_sealed() const;

    /// Full relative paths, sorted.
    [[nodiscard]] std::vector<std::string> datasets() const;
    [[nodiscard]] std::vector<std::string> groups() const;

    /// The object `start` and every link below it, sorted by path. Each group is entered once,
    /// whichever kind of link leads to it, and through a hard link if there is one. A fault in one
    /// object is noted with its link, and does not hide the others.
    [[nodiscard]] std::vector<LinkInfo> links(std::string_view start = "") const;

    /// Whether there is a dataset or a group of this name.
    [[nodiscard]] bool contains(std::string_view name) const;

    [[nodiscard]] DatasetInfo info(std::string_view name) const;
    /// Two members of `info`, without its walk over all chunks.
    [[nodiscard]] Shape shape(std::string_view name) const;
    [[nodiscard]] Type type(std::string_view name) const;

    /// This rank's even part along axis 0; without MPI, all of it.
    [[nodiscard]] Box share(std::string_view name) const;

    /// This rank's even tile, on a grid that has `grid[axis]` ranks along each of the leading axes.
    /// Ranks lie on it in C order, as for `tiled`. For each 0 it chooses the count that makes the
    /// tiles most compact. Without MPI, all of it.
    /// \throws UsageError unless the grid can have exactly as many places as there are ranks.
    [[nodiscard]] Box share(std::string_view name, const Shape& grid) const;

    /// The regions that have storage. They do not overlap.
    [[nodiscard]] std::vector<Box> blocks(std::string_view name) const;

    /// The whole dataset, in C order. \throws IoError if it exceeds this machine's memory.
    template <Readable T>
    [[nodiscard]] std::vector<T> read(std::string_view name) const {
        return detail::collect<T>([&](const detail::Sink& sink) { fill(sink, name, nullptr); });
    }

    template <Readable T>
    [[nodiscard]] std::vector<T> read(std::string_view name, const Box& box) const {
        return detail::collect<T>([&](const detail::Sink& sink) { fill(sink, name, &box); });
    }

    /// Whatever a box holds, with enumerations as integers. Strings of variable length, also those
    /// in structs and arrays, get the length of the longest.
    [[nodiscard]] Value read_value(std::string_view name, const Box& box) const;

    /// Reads a `placed` or `indexed` block into the caller's range, or `member` of one; with
    /// `within`, the rest of the buffer is untouched. `joined()` stands for the whole dataset.
    template <class Range>
        requires detail::Destination<Range>
    void read_into(std::string_view name, Range&& range, const Block& block = joined()) const {
        read_bytes(name, detail::to_destination(range), block);
    }

    /// The type-erased form of `read_into`.
    void read_bytes(std::string_view name, const MutableBuffer& buffer, const Block& block) const;

    /// The names of the attributes of a dataset, a group or the iteration (`""`), sorted.
    [[nodiscard]] std::vector<std::string> attributes(std::string_view path) const;
    [[nodiscard]] AttributeInfo attribute_info(std::string_view path, std::string_view name) const;

    /// `T` is an `Element`, `std::string`, a `std::vector` of either, or `Value` for whatever is
    /// stored (with strings at a fixed length, and enumerations as integers). An attribute of one
    /// element reads as a single value, and a single value as a vector of one.
    template <class T>
    [[nodiscard]] T attribute(std::string_view path, std::string_view name) const {
        return attribute_as<T>({path, name});
    }

    /// The same for the file's root group.
    [[nodiscard]] std::vector<std::string> file_attributes() const;
    [[nodiscard]] AttributeInfo file_attribute_info(std::string_view name) const;
    template <class T>
    [[nodiscard]] T file_attribute(std::string_view name) const {
        return attribute_as<T>({std::nullopt, name});
    }

private:
    friend class reader::Source;

    template <class T>
    [[nodiscard]] T attribute_as(const detail::AttributeName& attribute) const {
        if constexpr (std::same_as<T, Value>) {
            return stored_value(attribute);
        } else if constexpr (detail::is_vector<T>) {
            return detail::collect<typename T::value_type>(
                [&](const detail::Sink& sink) { fill(sink, attribute, false); });
        } else {
            auto one =
                detail::collect<T>([&](const detail::Sink& sink) { fill(sink, attribute, true); });
            return std::move(one.front());
        }
    }

    void fill(const detail::Sink& sink, std::string_view name, const Box* box) const;
    void fill(const detail::Sink& sink, const detail::AttributeName& attribute, bool single) const;
    [[nodiscard]] Value stored_value(const detail::AttributeName& attribute) const;

    std::shared_ptr<const reader::Source> source_;
};

}  // namespace cistern
