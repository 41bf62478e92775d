/// \file
/// The kinds of value of the options that change stored numbers. The classes are like those of
/// `values.hpp`.
#pragma once

#include "write/config/document.hpp"

#include <cistern/options.hpp>

namespace cistern::config {

struct TypeNames {
    [[nodiscard]] static std::string describe();
    [[nodiscard]] static std::optional<Type> read(const Node& node);
    static void check(std::string_view key, const Type& type);
};

struct Tolerances {
    [[nodiscard]] static std::string describe() { return "a finite number of at least 0"; }
    [[nodiscard]] static std::optional<double> read(const Node& node);
    static void check(std::string_view key, double tolerance);
};

struct BitCounts {
    [[nodiscard]] static std::string describe() { return "a whole number from 1 to 52"; }
    [[nodiscard]] static std::optional<int> read(const Node& node);
    static void check(std::string_view key, int bits);
};

struct FillValues {
    [[nodiscard]] static std::string describe() { return R"(a number, "nan" or "inf")"; }
    [[nodiscard]] static std::optional<FillValue> read(const Node& node);
    static void check(std::string_view key, const FillValue& fill);
};

}  // namespace cistern::config
