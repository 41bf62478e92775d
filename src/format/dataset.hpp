/// \file
/// What a file's metadata says about one dataset: its type, its shape, and where its elements are.
#pragma once

#include "base/storage.hpp"

#include <cistern/type.hpp>

#include <functional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace cistern::format {

/// HDF5's undefined address.
inline constexpr std::uint64_t no_address = ~std::uint64_t{0};

/// The elements lie in C order at `address`. Without an address they read as the fill value.
struct Contiguous {
    std::uint64_t address = no_address;
};

/// The elements lie in the dataset's header, under its checksum.
struct Compact {
    /// A header message ends at 64 KiB.
    static constexpr std::size_t max_bytes = 65000;

    std::vector<std::byte> bytes;
};

/// One stored chunk.
struct Chunk {
    std::uint64_t number = 0;  ///< In C order, on the grid of the dataset's final shape.
    std::uint64_t address = 0;
    std::uint32_t bytes = 0;    ///< As stored, after the filters.
    std::uint32_t skipped = 0;  ///< HDF5's filter mask: bit k for filter k.
};

/// The elements lie in chunks. The list is read in batches, so it need not exist in memory.
struct Chunked {
    std::uint64_t count = 0;  ///< Of the chunks that are stored.
    /// Fills `batch` with the entries from position `first` on, ascending by number. Each `encode`
    /// reads the list once, from its start to its end.
    std::function<void(std::uint64_t first, std::span<Chunk> batch)> read = {};
};

/// A box of a virtual dataset, and the box of as many elements in another dataset that fills it.
struct Mapping {
    std::string file;     ///< `.` for the same file. The encoder doubles each `%`, as HDF5 asks.
    std::string dataset;  ///< Its path in that file; likewise.
    Box source;
    Box target;
};

/// The elements lie in other datasets. Reading them takes HDF5 1.10.
struct Virtual {
    std::vector<Mapping> mappings;
};

using Layout = std::variant<Contiguous, Compact, Chunked, Virtual>;

struct Dataset {
    Type type;
    Storage storage;
    /// `Chunked` if, and only if, `storage.chunk` has axes. While no chunk is stored, the default
    /// will do for those too.
    Layout layout = {};
    /// Whether elements may be unwritten. It tells programs that later add chunks to fill them.
    bool may_have_gaps = false;
    /// Unless it is empty, the dataset is a dimension scale, and this is its `NAME`.
    std::string scale_name = {};
    /// None, or for each axis the model's path of its dimension scale; `""` for an axis without.
    std::vector<std::string> scales = {};
};

/// A scale without values, which netCDF reads as a dimension and not as a variable. It has the name
/// that the model gives it, and belongs in its users' group or one above that.
[[nodiscard]] Dataset netcdf_dimension(std::uint64_t length);

}  // namespace cistern::format
