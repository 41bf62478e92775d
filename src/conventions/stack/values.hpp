/// \file
/// Where each iteration's part of an array comes from.
#pragma once

#include <cistern/detail/stack.hpp>

namespace cistern::stack {

using description::Attributes;
using description::Track;
using description::Variable;

/// The versions of the files that a run was described from.
struct Files {
    std::vector<detail::Origin> origins;
    std::vector<std::string> times;  ///< Each as `fingerprint` gives it.
    bool is_one_file = false;        ///< Then any commit makes a new version of every iteration.
};

/// From stored numbers to those that they stand for.
struct Unpacking {
    double factor = 1;
    double offset = 0;
    double wrap = 0;  ///< Is first added to a negative one, which netCDF's `_Unsigned` asks for.
    std::vector<double> missing = {};
};

/// An array in the iterations from place `begin` to `end`.
struct Layer {
    enum class Source : std::uint8_t {
        dataset,
        memory,  ///< `bytes` has all elements, or one for all, in the array's type.
        ruler,   ///< Each element is its index, which `unpacking` makes a coordinate.
    };

    std::size_t begin = 0;
    std::size_t end = 0;
    Source source = Source::dataset;
    Shape shape;
    Type stored;
    std::string path = {};
    std::string meaning = {};  ///< The dataset's `fingerprint`.
    std::vector<std::byte> bytes = {};
    std::optional<Unpacking> unpacking = {};  ///< Then the array holds `double`s, or pairs of them.
};

struct Values::State {
    std::shared_ptr<const Files> files;
    bool has_places = false;
    Type type;
    Shape shape;
    std::vector<std::byte> padding = {};  ///< One element.
    std::vector<Layer> layers = {};       ///< Ascending.
};

/// Texts that differ if the same stored values would mean something else.
[[nodiscard]] std::string fingerprint(const Variable& variable);
[[nodiscard]] std::string fingerprint(const std::optional<description::Time>& time);

}  // namespace cistern::stack
