/// \file
/// The values that a picture shows.
#pragma once

#include "names.hpp"
#include "numbers.hpp"
#include "plot/slice.hpp"

namespace cistern::program {

/// One number of each element in a slice of a dataset, or of an openPMD constant.
struct Source {
    /// The elements of the slice that have no storage. All have one value.
    struct Rest {
        std::uint64_t count = 0;
        double value = 0;
    };

    Object dataset;
    DatasetInfo info;
    Type type;
    Field number;
    std::shared_ptr<const description::Iteration> described;  ///< The dataset and its coordinates.
    Slice slice;
    MissingValues missing;

    [[nodiscard]] const description::Variable& variable() const {
        return *described->find(dataset.name);
    }

    /// The variable with an axis' coordinates, if it has one of numbers.
    [[nodiscard]] const description::Variable* list_along(std::size_t axis) const;
    [[nodiscard]] bool is_located(std::size_t axis) const {
        return list_along(axis) != nullptr || variable().axes[axis].ruler;
    }
    /// Those of `count` elements along an axis; their indices unless it `is_located`.
    [[nodiscard]] std::vector<double> coordinates(std::size_t axis, std::uint64_t first,
                                                  std::uint64_t count) const;

    /// The values in a box, unpacked, with NaN for missing ones.
    [[nodiscard]] std::vector<double> read(const Box& box) const;

    /// Visits the stored pieces of the slice, with NaN for missing values. A constant has none.
    [[nodiscard]] Rest scan(
        const std::function<void(const Box&, const std::vector<double>&)>& visit) const;
};

/// \throws NotFoundError, UsageError
[[nodiscard]] Source open_source(const Object& object, const Plot& command);

/// Whether `name` is how a user calls this part of an element.
[[nodiscard]] bool is_member(const Field& part, const std::string& name);

}  // namespace cistern::program
