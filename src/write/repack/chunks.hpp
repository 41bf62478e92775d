/// \file
/// Copying and comparing bulk data, with the chunks shared among the ranks.
#pragma once

#include "write/comm/communicator.hpp"
#include "write/repack/structure.hpp"

namespace cistern::repacking {

/// The chunks of the copy that get data, for each dataset that is copied by chunk.
struct Workload {
    struct Job {
        std::string path;
        std::uint64_t chunk_bytes;
        std::vector<std::uint64_t> chunks;  ///< By their number in C order.
    };
    std::vector<Job> jobs;

    /// Local. What the original does not store, the copy will not.
    [[nodiscard]] static Workload of(const Input& original, const std::vector<std::string>& paths,
                                     const Settings& options);
    [[nodiscard]] std::string pack() const;
    [[nodiscard]] static Workload unpack(std::string_view bytes);
};

/// Its members are collective, and raise any rank's error on all.
class ChunkCopier {
public:
    ChunkCopier(const comm::Communicator& comm, const Input& original, Workload workload,
                const Settings& options);

    /// Each rank encodes chunks and writes them to `path`, which is synced. Only rank 0 needs
    /// `copy`, the file in memory, in which it gives them their places.
    void copy(hid_t copy, const std::filesystem::path& path);

    /// Each rank reads chunks of the finished `copy`. \throws FormatError for a difference.
    void verify(const Input& copy);

private:
    using Job = Workload::Job;
    using Chunks = std::span<const std::uint64_t>;

    /// Cuts a job into rounds of a few megabytes for each rank.
    void for_each_round(const Job& job, const std::function<void(Chunks)>& work);
    [[nodiscard]] Chunks share_of(Chunks round) const;
    void together(const Job& job, const std::function<void()>& work) const;

    const comm::Communicator& comm_;
    const Input& original_;
    Workload workload_;
    const Settings& options_;
    double total_bytes_ = 0;  ///< Of copying and verifying.
    double done_bytes_ = 0;
};

}  // namespace cistern::repacking
