/// \file
/// The kinds of value that only a clock's options take. The classes are like those of `values.hpp`.
#pragma once

#include "write/config/document.hpp"

#include <cistern/options.hpp>

namespace cistern::config {

struct Durations {
    [[nodiscard]] static std::string describe();
    [[nodiscard]] static std::optional<ClockOptions::Seconds> read(const Node& node);
    static void check(std::string_view key, ClockOptions::Seconds duration);
};

struct Shares {
    [[nodiscard]] static std::string describe();
    [[nodiscard]] static std::optional<double> read(const Node& node);
    static void check(std::string_view key, double share);
};

struct FileNames {
    [[nodiscard]] static std::string describe() { return "a file's name"; }
    [[nodiscard]] static std::optional<std::string> read(const Node& node);
    static void check(std::string_view key, const std::string& name);
};

struct Signals {
    [[nodiscard]] static std::string describe();
    [[nodiscard]] static std::optional<std::vector<int>> read(const Node& node);
    static void check(std::string_view key, const std::vector<int>& signals);
};

}  // namespace cistern::config
