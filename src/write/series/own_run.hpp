/// \file
/// Giving commits the marks that `read/series/runs.hpp` describes.
#pragma once

#include "read/series/runs.hpp"
#include "write/series/catalog.hpp"

namespace cistern::series {

/// What one collector has done to its series, and so which marks its commits need.
class OwnRun {
public:
    explicit OwnRun(const Catalog& catalog) : catalog_(catalog) {}

    /// For a commit that is about to be made, which `replaces` whatever has that number or else
    /// adds to it. Nothing if the iteration needs no other mark than it has.
    [[nodiscard]] std::optional<RunMark> mark_for(std::uint64_t id, bool replaces);

    void note_commit(std::uint64_t id);
    void note_restore(std::uint64_t id, const Runs& runs);
    [[nodiscard]] bool has_written(std::uint64_t id) const;

private:
    /// Numbers at equal distances, as most jobs write them.
    struct Row {
        std::uint64_t first = 0;
        std::uint64_t last = 0;
        std::uint64_t stride = 0;
    };

    void learn(const RunMark& mark);
    void look_back(std::size_t count);
    [[nodiscard]] std::optional<std::uint64_t> highest_above(std::uint64_t id) const;

    const Catalog& catalog_;
    std::vector<Row> written_;
    std::optional<std::uint64_t> restored_;
    RunMark known_;  ///< The greatest numbers of all marks that have been seen or made.
    std::size_t looked_back_ = 0;
};

}  // namespace cistern::series
