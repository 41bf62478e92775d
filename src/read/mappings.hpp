/// \file
/// The mappings of a virtual dataset, and the datasets that they lead to.
#pragma once

#include "base/layout/box_list.hpp"
#include "format/decode/mappings.hpp"
#include "read/dataset.hpp"
#include "read/selection.hpp"

namespace cistern::reader {

/// A part of a virtual dataset, and the dataset that fills it.
struct Mapping {
    std::string file;  ///< `.` for the same file.
    std::string dataset;
    Selection target;  ///< Not empty.
    decode::Selection source;
    std::uint64_t places = 0;  ///< Along the axis on which both are unlimited, if there is one.

    /// \throws FormatError unless `found`, its source dataset, has the elements.
    [[nodiscard]] Selection selection_in(const Dataset& found) const;
};

class Mappings {
public:
    /// Of a dataset in `file` with this stored `shape`. Where the names are a pattern, each block
    /// gets a mapping of its own.
    Mappings(const File& file, const decode::Virtual& layout, Shape shape);
    Mappings(const Mappings&) = delete;
    Mappings& operator=(const Mappings&) = delete;
    ~Mappings() = default;

    /// The dataset's. Along an axis with unlimited mappings, it ends with the longest source.
    [[nodiscard]] const Shape& shape() const noexcept { return shape_; }

    [[nodiscard]] const std::vector<Mapping>& all() const noexcept { return mappings_; }

    /// Whether no two targets have bounds that meet.
    [[nodiscard]] bool are_disjoint() const noexcept { return are_disjoint_; }

    /// Those whose targets' bounds share an element with `box`, in the file's order.
    [[nodiscard]] std::vector<const Mapping*> meeting(const Box& box) const;

private:
    void add(const decode::Mapping& stored, std::uint64_t block, const decode::Selection& target,
             std::uint64_t places);
    /// Adds what the sources have. Returns how many blocks of a pattern those are or, for one
    /// source, nothing unless it is missing.
    std::optional<std::uint64_t> add_unlimited(const File& file, const decode::Mapping& stored,
                                               std::size_t axis);

    Shape shape_;
    std::vector<Mapping> mappings_;
    layout::BoxList targets_;
    std::optional<layout::BoxIndex> index_;  ///< Not for a scalar.
    bool are_disjoint_ = true;
};

/// Runs `work` on the source dataset of a mapping in `file`.
/// \throws FormatError, which names the source, if it is missing; UnsupportedError for a cycle.
void with_source(const File& file, const Mapping& mapping,
                 const std::function<void(const Dataset&)>& work);

}  // namespace cistern::reader
