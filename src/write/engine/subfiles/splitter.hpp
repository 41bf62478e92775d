/// \file
/// Splitting each round between the iteration's own file and the subfiles.
///
/// The blocks of a large dataset are merged into parts, and each part is written once, as a new
/// dataset `<name>/<number>` of a subfile. So a subfile's dataset never changes: a later round adds
/// parts, and a `resize` only shortens the mappings that lead to them.
#pragma once

#include "format/model.hpp"
#include "write/engine/subfiles/groups.hpp"
#include "write/transport/counters.hpp"

#include <filesystem>
#include <set>

namespace cistern::engine::subfiles {

struct SplitRules {
    /// A dataset whose first parts are smaller than this on average stays in the iteration's file.
    std::uint64_t least_part_bytes;
    std::uint64_t least_contiguous_bytes;  ///< As in `layout::ChunkNeeds`, for a subfile.
};

/// Every member is local. All ranks reach the same decisions.
class Splitter {
public:
    Splitter(Groups& groups, const SplitRules& rules, transport::Counters& counters)
        : groups_(groups), rules_(rules), counters_(counters) {}

    /// Takes the blocks that go to subfiles out of `round`, and returns the round of this rank's.
    [[nodiscard]] Round split(Round& round);

    /// On rank 0, after the last round. Makes the datasets virtual whose blocks were taken out, and
    /// lists the subfiles in the header. `stem` is that of their names.
    void describe(format::Model& model, std::uint64_t id, const std::filesystem::path& stem) const;

private:
    enum class Home : std::uint8_t { undecided, own_file, subfiles };

    /// A part, or what `resize` has left of it.
    struct Source {
        std::size_t group;
        std::size_t number;
        Box target;
    };

    struct Dataset {
        bool has_automatic_chunks = false;
        Home home = Home::undecided;
        std::size_t parts = 0;             ///< So far.
        std::vector<Source> sources = {};  ///< On rank 0.
    };

    [[nodiscard]] Home home_for(const Update& update);
    void take_blocks(Update& update, Dataset& dataset, std::vector<Update>& to);
    [[nodiscard]] Update update_for(Part& part, Update& whole, const Dataset& dataset);
    [[nodiscard]] Shape chunk_for(Part& part, const Update& whole, const Dataset& dataset) const;
    static void clip(std::vector<Source>& sources, const Shape& shape);

    Groups& groups_;
    SplitRules rules_;
    transport::Counters& counters_;
    std::map<std::string, Dataset> datasets_;
    std::set<std::size_t> used_groups_;  ///< On rank 0.
};

}  // namespace cistern::engine::subfiles
