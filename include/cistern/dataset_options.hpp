/// \file
/// How one dataset is stored. Every field is optional, so that "unset" differs from "set to the
/// default".
#pragma once

#include <cistern/data.hpp>
#include <cistern/shape.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cistern {

/// A codec and its level. Each codec includes the byte shuffle.
struct Compression {
    enum class Codec : std::uint8_t { none, gzip, zstd, lz4 };

    Codec codec = Codec::none;
    int level = 0;

    [[nodiscard]] static constexpr Compression none() noexcept { return {}; }
    /// Levels 1 to 9. Every HDF5 reader decodes it.
    [[nodiscard]] static constexpr Compression gzip(int level = 1) noexcept {
        return {Codec::gzip, level};
    }
    /// Levels 1 to 22. Other readers need HDF5's zstd plugin.
    [[nodiscard]] static constexpr Compression zstd(int level = 1) noexcept {
        return {Codec::zstd, level};
    }
    /// Other readers need HDF5's LZ4 plugin.
    [[nodiscard]] static constexpr Compression lz4() noexcept { return {Codec::lz4, 0}; }

    /// Reads `none`, `lz4`, `gzip` or `zstd`, the last two with an optional level, as in `gzip:6`.
    /// \throws UsageError for anything else.
    [[nodiscard]] static Compression parse(std::string_view text);

    friend bool operator==(const Compression&, const Compression&) = default;
};

/// How a dataset is cut into chunks: by Cistern, not at all, or by a shape such as `{16, 16}`.
struct Chunks {
    enum class Mode : std::uint8_t { automatic, none, fixed };

    Chunks() = default;
    // NOLINTNEXTLINE(*-explicit-*)
    Chunks(Shape extents) : mode(Mode::fixed), shape(std::move(extents)) {}
    Chunks(std::initializer_list<detail::Extent> extents) : Chunks(Shape(extents)) {}

    [[nodiscard]] static Chunks automatic() { return {}; }
    /// Contiguous storage, which rules out compression, checksums and resizing.
    [[nodiscard]] static Chunks none() {
        Chunks chunks;
        chunks.mode = Mode::none;
        return chunks;
    }

    friend bool operator==(const Chunks&, const Chunks&) = default;

    Mode mode = Mode::automatic;
    Shape shape;
};

/// One element, such as `-999.0` or `NAN`. A number is converted to the dataset's type, which must
/// be able to hold it; any other element must have that type.
struct FillValue {
    template <class T>
        requires Element<T> || std::same_as<T, Value>
    FillValue(const T& element)  // NOLINT(*-explicit-*)
        : value(to_value(element)) {}

    friend bool operator==(const FillValue&, const FillValue&) = default;

    Value value;
};

/// Settings of one dataset. What is unset comes from `Options`. Ranks must agree on them.
struct DatasetOptions {
    std::optional<Chunks> chunks = {};
    std::optional<Compression> compression = {};
    std::optional<bool> resizable = {};  ///< Every axis may grow or shrink. Default: no.
    /// The type in the file, as in `type_of<float>()`. A value that does not fit is an error.
    std::optional<Type> store_as = {};
    /// Rounds floating-point values so that they compress better. No stored value is further than
    /// this from the given one; 0 keeps them as they are.
    std::optional<double> tolerance = {};
    /// Rounds floating-point values to nearest, keeping this many bits of the mantissa.
    std::optional<int> significant_bits = {};
    /// What unwritten elements read as. Any number but zero, the default, also marks missing
    /// values, and is recorded as the attribute `_FillValue`.
    std::optional<FillValue> fill = {};
    /// A name for each axis, as in `{"y", "x"}`, which netCDF's readers and xarray show. A dataset
    /// with one axis and the name of an axis holds its coordinates.
    std::vector<std::string> dimensions = {};

    /// Local. As `Options::parse`, with the keys of one dataset, as in `compression = "gzip"`.
    [[nodiscard]] static DatasetOptions parse(std::string_view text);

    friend bool operator==(const DatasetOptions&, const DatasetOptions&) = default;
};

}  // namespace cistern
