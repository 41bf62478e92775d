/// \file
/// The library's own communicator, and the few collective operations that it needs.
#pragma once

#include "base/failure.hpp"
#include "base/wire.hpp"

#include <mpi.h>

#include <span>

namespace cistern::comm {

/// Whether MPI has been started and not yet finalised.
[[nodiscard]] bool mpi_is_running() noexcept;

/// \throws IoError unless `status` is `MPI_SUCCESS`.
void check(int status);

/// \throws UsageError for more 8-byte words than MPI can count.
void check_words(std::uint64_t words);

/// Everything but the accessors is collective.
class Communicator {
public:
    /// One process, without MPI.
    Communicator() = default;
    /// A duplicate without topology or attributes: Open MPI's collective writes have corrupted
    /// files on Cartesian communicators. \throws UsageError without MPI or an intracommunicator.
    explicit Communicator(MPI_Comm parent);
    /// The ranks of `parent` that give the same `group`, in their order.
    Communicator(const Communicator& parent, int group);
    Communicator(const Communicator&) = delete;
    Communicator& operator=(const Communicator&) = delete;
    ~Communicator() { release(); }

    /// Frees the duplicate, if MPI is still there. Only `rank` and `size` may follow.
    void release() noexcept;

    [[nodiscard]] MPI_Comm handle() const noexcept { return handle_; }
    [[nodiscard]] int rank() const noexcept { return rank_; }
    [[nodiscard]] int size() const noexcept { return size_; }
    [[nodiscard]] bool is_root() const noexcept { return rank_ == 0; }

    /// For each rank, the lowest rank on its node.
    [[nodiscard]] std::vector<int> lowest_ranks_of_nodes() const;

    /// Replaces each number by the largest of any rank.
    void maximise(std::span<std::uint64_t> numbers) const;

    [[nodiscard]] std::uint64_t maximum(std::uint64_t mine) const;
    [[nodiscard]] bool is_same_on_all_ranks(std::uint64_t mine) const;

    /// Keeps in each number the bits that every rank has.
    void intersect(std::span<std::uint64_t> numbers) const;

    void broadcast(std::string& bytes, int root = 0) const;
    /// The same, where all ranks know the size already.
    void broadcast(std::span<std::byte> bytes, int root = 0) const;

    /// Every rank's numbers, in rank order. All give equally many.
    [[nodiscard]] std::vector<std::uint64_t> all_gather(std::span<const std::uint64_t> mine) const;

    /// Every rank's bytes. \throws UsageError on all ranks if together they exceed 2 GiB.
    [[nodiscard]] RankBuffers all_gather(std::string_view mine) const;
    /// The same, where all ranks know the sizes already.
    [[nodiscard]] RankBuffers all_gather(std::string_view mine,
                                         const std::vector<std::uint64_t>& sizes) const;

    /// On rank 0, every rank's number; elsewhere none.
    [[nodiscard]] std::vector<std::uint64_t> gather(std::uint64_t mine) const;

    /// \name Lists of items to rank 0 and back
    /// Only rank 0 needs `all` and `counts`. An item is a whole number of 8-byte words.
    /// \pre `check_words` has accepted the total.
    /// \{
    void gather(std::span<const std::byte> mine, void* all, std::span<const std::uint64_t> counts,
                std::size_t item_bytes) const;
    void scatter(const void* all, std::span<std::byte> mine, std::span<const std::uint64_t> counts,
                 std::size_t item_bytes) const;
    /// \}

    /// If any rank has failed, raises the lowest one's error on all.
    void agree(const Outcome& outcome) const;

    /// Runs local work, and then `agree`s on its outcome.
    template <class Work>
    void together(Work&& work) const {
        Outcome outcome;
        attempt(outcome, std::forward<Work>(work));
        agree(outcome);
    }

    /// Rank 0 runs `work`. All get the bytes that it returns, or the error that it throws.
    template <class Work>
    std::string from_root(Work&& work) const {
        std::string bytes;
        together([&] {
            if (is_root()) {
                bytes = std::forward<Work>(work)();
            }
        });
        broadcast(bytes);
        return bytes;
    }

private:
    /// Runs `allocate`, after which this rank holds `bytes`. If that is much, the ranks agree on
    /// its success, so that one without memory does not leave the others waiting.
    template <class Allocate>
    void allocate_together(std::uint64_t bytes, Allocate allocate) const;

    MPI_Comm handle_ = MPI_COMM_NULL;
    int rank_ = 0;
    int size_ = 1;
};

}  // namespace cistern::comm
