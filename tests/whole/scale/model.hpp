/// \file
/// A plain model of an iteration: what a series must hold after a random program.
#pragma once

#include "write/collector/harness.hpp"

#include <map>
#include <set>

namespace test {

using Bytes = std::vector<std::byte>;

struct ModelDataset {
    /// A dataset of zeros.
    ModelDataset(const cistern::Type& type, const cistern::Shape& shape);

    /// Keeps the elements that lie within both the old shape and the new one. Others are zero.
    void resize(const cistern::Shape& shape);
    void write(const cistern::Box& box, const Bytes& bytes);

    /// Whether no element of the box has been written since `begin`.
    [[nodiscard]] bool is_free(const cistern::Box& box) const;
    [[nodiscard]] cistern::Box whole() const;

    /// Forgets what holds only from a `begin` to its commit.
    void commit();

    cistern::Value value;
    Bytes written;  ///< For each element, whether it has been written since `begin`.
    bool is_resizable = false;
    bool is_filtered = false;
    bool is_inherited = false;  ///< It was there before `begin`, and has not been named since.
    bool is_declared = false;   ///< Since `begin`.
    bool is_sized = false;      ///< By joined or tiled blocks, since `begin`.
};

/// By the path of their owner and then their name.
using ModelAttributes = std::map<std::string, std::map<std::string, std::int64_t>>;

/// Removes the entries for `path` and for all below it.
template <class Map>
void erase_within(Map& map, const std::string& path) {
    std::erase_if(map, [&](const auto& entry) {
        return entry.first == path || entry.first.starts_with(path + '/');
    });
}

struct ModelIteration {
    /// Checks that the reader finds these objects and no others.
    void check(const cistern::Reader& reader) const;

    /// A line for each object and attribute, as judge.py prints them for a file.
    [[nodiscard]] std::string listing() const;

    std::map<std::string, ModelDataset> datasets;
    std::set<std::string> groups;
    ModelAttributes attributes;
};

using ModelSeries = std::map<std::uint64_t, ModelIteration>;

}  // namespace test
