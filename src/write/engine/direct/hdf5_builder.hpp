/// \file
/// The builder for files that exist. libhdf5 changes their metadata, in memory, and chooses the
/// addresses of raw data.
#pragma once

#include "hdf5/driver.hpp"
#include "write/engine/direct/builder.hpp"
#include "write/engine/direct/overwrites.hpp"
#include "write/engine/tree.hpp"

namespace cistern::engine::direct {

class Hdf5Builder final : public Builder {
public:
    /// `recorder` is that of rank 0.
    Hdf5Builder(const Setup& setup, seal::Recorder& recorder);

    [[nodiscard]] std::string survey() const override;
    [[nodiscard]] std::vector<std::uint64_t> begin_round(const Round& round) override;
    [[nodiscard]] std::optional<codec::ChunkLocation> locate(std::size_t update,
                                                             std::uint64_t cell) override;
    [[nodiscard]] Grant reserve(const Claim& claim, std::size_t node) override;
    [[nodiscard]] Growth ready_space() override;
    void end_round() override;
    void finish_metadata(Attributes attributes) override;
    void write_early() override {}
    void end_file(h5::Ending ending, std::vector<FileRange> own_ranges) override;

private:
    [[nodiscard]] std::optional<codec::ChunkLocation> find(std::size_t update, std::uint64_t cell);
    [[nodiscard]] std::uint64_t address_of(hid_t dataset, const Update& update);
    void hand_out(std::uint64_t address, std::uint64_t bytes, bool must_be_zero);

    const sys::File& file_;
    journal::Journal* journal_;  ///< If the file is changed in place.
    seal::Recorder& recorder_;
    std::optional<Tree> tree_;
    std::shared_ptr<h5::Image> image_;
    Overwrites overwrites_;
    std::optional<FileRanges> free_;  ///< Once libhdf5 has closed the file.
    std::uint64_t used_ = 0;          ///< Space below this may hold old bytes.
    std::uint64_t end_ = 0;           ///< Of the raw data.

    const Round* round_ = nullptr;
    std::shared_ptr<const plan::Additions> additions_;
    std::vector<h5::Dataset> datasets_;  ///< By update, as far as they are chunked.
    std::map<std::pair<std::size_t, std::uint64_t>, std::uint64_t>
        addresses_;  ///< By update, cell.
};

}  // namespace cistern::engine::direct
