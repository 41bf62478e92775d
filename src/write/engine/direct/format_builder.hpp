/// \file
/// The builder of new files. It holds a plain model, which `format` encodes at the commit.
#pragma once

#include "format/encode/encode.hpp"
#include "format/model.hpp"
#include "write/engine/backend.hpp"
#include "write/engine/direct/builder.hpp"
#include "write/engine/direct/chunk_index.hpp"
#include "write/layout/free_space.hpp"

namespace cistern::engine::direct {

/// It never calls libhdf5, so any thread may use it.
class FormatBuilder final : public Builder {
public:
    /// `planner` has planned each round before it begins here.
    FormatBuilder(const Setup& setup, transport::SharedFile& shared, AddressPlanner& planner);

    [[nodiscard]] std::string survey() const override { return {}; }
    [[nodiscard]] std::vector<std::uint64_t> begin_round(const Round& round) override;
    [[nodiscard]] std::optional<codec::ChunkLocation> locate(std::size_t update,
                                                             std::uint64_t cell) override;
    [[nodiscard]] Grant reserve(const Claim& claim, std::size_t node) override;
    [[nodiscard]] Growth ready_space() override;
    void end_round() override {}
    void finish_metadata(Attributes attributes) override;
    void write_early() override;
    void end_file(h5::Ending ending, std::vector<FileRange> own_ranges) override;

private:
    [[nodiscard]] std::string path_of(const std::string& name) const;
    [[nodiscard]] Shape origin_of(std::size_t update, std::uint64_t cell) const;
    void remove(const std::string& name);
    [[nodiscard]] format::Dataset& create(std::size_t index);
    [[nodiscard]] format::Dataset& change(std::size_t index);
    void cut(const Update& update, const Shape& before, ChunkIndex::Tree& chunks);
    /// Space for what is written whole, and so need not hold zeros.
    [[nodiscard]] std::uint64_t take_any(std::size_t node, std::uint64_t bytes);
    void give_back(const codec::ChunkLocation& chunk);
    /// The space of all datasets at and below `object`.
    void give_back(const format::Object& object);
    void write_metadata();

    const sys::File& file_;
    Counters& counters_;
    std::uint64_t id_;
    int ranks_;
    bool is_on_one_node_;
    bool seals_;
    bool writes_unsealed_superblock_;
    transport::SharedFile& shared_;
    layout::FileSpace& space_;
    AddressPlanner& planner_;
    std::function<void(format::Model&)> amend_;
    std::string group_;  ///< The iteration's path in the file.

    format::Model model_;
    std::map<std::string, ChunkIndex> indices_;      ///< By the dataset's name.
    std::map<std::size_t, layout::FreeSpace> free_;  ///< By node.
    std::uint64_t settled_end_;
    bool is_compressed_ = false;
    std::optional<format::Superblock> superblock_;  ///< Once the metadata has been written.

    const Round* round_ = nullptr;
    std::shared_ptr<const plan::Additions> additions_;
    std::vector<ChunkIndex*> round_indices_;  ///< By update; null unless it is chunked.
};

}  // namespace cistern::engine::direct
