/// \file
/// Quantities as the arrays of a VTKHDF file.
#pragma once

#include "view/computed.hpp"

namespace cistern::program {

/// Points or cells that follow each other.
struct RowRange {
    std::uint64_t first = 0;
    std::uint64_t count = 0;
};

/// The values of a quantity that fill a box of an array, apart from its axis of components.
struct Segment {
    const Quantity* quantity;
    Shape grid;  ///< Of its points or cells.
    Box target;
    std::optional<RowRange> rows = {};  ///< Only these, of a grid with one axis.
};

/// One index file, whose arrays refer to the datasets of one snapshot.
class ArrayWriter {
public:
    /// What it has to compute, it takes from `computed` or, once it is saved, adds there.
    ArrayWriter(std::filesystem::path path, const Snapshot& snapshot, ComputedArrays& computed)
        : file_(std::move(path)), snapshot_(snapshot), known_(computed) {}

    [[nodiscard]] IndexFile& file() noexcept { return file_; }
    [[nodiscard]] const Snapshot& snapshot() const noexcept { return snapshot_; }
    [[nodiscard]] const Reader& reader() const {
        return reader_ ? *reader_ : reader_.emplace(snapshot_.open());
    }

    /// Marks the file as one of this version of VTKHDF, and of this type.
    void begin(std::string_view type, std::array<int, 2> version = {1, 0});

    enum class Use : std::uint8_t { values, coordinates };

    /// An array of this `shape`, with one more axis if the quantity has several components.
    void add(const std::string& path, const Shape& shape, const std::vector<Segment>& segments,
             Use use = Use::values);

    /// Calls `add_at` with the path below `group` of the array of each of the grid's quantities,
    /// and with its number among them.
    void for_each_quantity(const std::string& group, const Grid& grid,
                           const std::function<void(const std::string&, std::size_t)>& add_at);

    /// All of a dataset of the snapshot.
    [[nodiscard]] Stored stored(const std::string& dataset) const;

    [[nodiscard]] Stored uniform(const Type& type, const Shape& shape, double value);

    /// The array of this key. If there is none yet, `write` adds it to the file at the given path.
    [[nodiscard]] Stored computed(const std::string& key,
                                  const std::function<Stored(const std::string&)>& write);

    void save();

private:
    void add_parts(const Segment& segment, const Type& type,
                   std::vector<std::pair<Stored, Box>>& parts);
    [[nodiscard]] Stored part_of(const Term& term, const Segment& segment) const;

    IndexFile file_;
    const Snapshot& snapshot_;
    mutable std::optional<Reader> reader_;
    ComputedArrays& known_;
    ComputedArrays added_;
    std::map<const Quantity*, std::string> keys_;
    std::size_t constants_ = 0;
};

}  // namespace cistern::program
