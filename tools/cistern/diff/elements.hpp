/// \file
/// Comparing two runs of elements by their values, whatever types they are stored in.
#pragma once

#include <cistern/data.hpp>

#include <optional>
#include <span>

namespace cistern::program::diff {

/// Two numbers agree if `|a - b| <= absolute + relative * max(|a|, |b|)`. NaN agrees with NaN
/// alone, and an infinity with itself alone.
struct Tolerance {
    double absolute = 0;
    double relative = 0;
};

/// One number or text that differs.
struct Difference {
    Shape position;      ///< Of its element.
    std::string member;  ///< As in `.x` or `[2]`; empty if it is the whole element.
    std::string left;
    std::string right;
    std::optional<long double> distance;  ///< Nothing for text; infinite beside a NaN.
};

struct Differences {
    std::uint64_t elements = 0;  ///< How many of them differ.
    std::optional<Difference> first = {};
    std::optional<Difference> largest = {};  ///< The first of equal ones. Nothing for text.

    /// The result does not depend on the order in which parts are added.
    void add(const Differences& part);
};

/// Packed elements, of a type that a `Value` can have.
struct Elements {
    Type type;
    std::span<const std::byte> bytes;
};

/// Whether the types have the same members, each of which is a number in both or text in both.
[[nodiscard]] bool are_comparable(const Type& left, const Type& right);

/// Both hold the elements of `box`, in C order. \pre `are_comparable`
[[nodiscard]] Differences compare(const Elements& left, const Elements& right, const Box& box,
                                  const Tolerance& tolerance);

}  // namespace cistern::program::diff
