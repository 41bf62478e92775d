/// \file
/// The kinds of value that options take. Each class has three members:
///
/// - `describe()` says what is allowed, for messages.
/// - `read(node)` gives the value in a document, or nothing if that is not allowed.
/// - `check(key, value)` throws a `UsageError` if a value that a program has set is not allowed.
#pragma once

#include "write/config/document.hpp"

#include <cistern/options.hpp>

namespace cistern::config {

struct Booleans {
    [[nodiscard]] static std::string describe() { return "true or false"; }
    [[nodiscard]] static std::optional<bool> read(const Node& node);
    static void check(std::string_view /*key*/, bool /*value*/) {}
};

struct Counts {
    std::uint64_t least;

    [[nodiscard]] std::string describe() const;
    [[nodiscard]] std::optional<std::uint64_t> read(const Node& node) const;
    void check(std::string_view key, std::uint64_t count) const;
};

struct EngineValues {
    [[nodiscard]] static std::string describe() { return R"("automatic", "direct" or "mpio")"; }
    [[nodiscard]] static std::optional<Engine> read(const Node& node);
    static void check(std::string_view /*key*/, Engine /*engine*/) {}
};

struct CompressionValues {
    [[nodiscard]] static std::string describe();
    [[nodiscard]] static std::optional<Compression> read(const Node& node);
    static void check(std::string_view key, Compression compression);
};

struct ChunkValues {
    [[nodiscard]] static std::string describe();
    [[nodiscard]] static std::optional<Chunks> read(const Node& node);
    static void check(std::string_view key, const Chunks& chunks);
};

struct SubfileValues {
    [[nodiscard]] static std::string describe();
    [[nodiscard]] static std::optional<Subfiles> read(const Node& node);
    static void check(std::string_view key, const Subfiles& subfiles);
};

}  // namespace cistern::config
