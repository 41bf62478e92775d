/// \file
/// Writing a round's unfiltered data, whose addresses are known before any byte moves.
#pragma once

#include "write/transport/exchange.hpp"
#include "write/transport/piece_writer.hpp"
#include "write/transport/shared_file.hpp"

namespace cistern::transport {

/// Whether `rank` puts bytes into the task's cell itself, rather than send them to its owner.
[[nodiscard]] inline bool writes(const layout::Task& task, int rank) noexcept {
    return !task.assembled || task.owner == rank;
}

/// One rank's part. The round must outlive the writes.
class PlainWriter {
public:
    PlainWriter(SharedFile& file, ExchangeBuffers& buffers)
        : file_(file), buffers_(buffers), pieces_(file.output()) {}

    /// Local. Allocates what a round needs. The ranks must agree on its success before `write`.
    void prepare(const plan::Round& round);

    /// For each cell of an update that this rank `writes`, ascending: the address of its chunk, or
    /// of the contiguous dataset. The caller fills these in.
    [[nodiscard]] std::span<std::uint64_t> addresses(std::size_t update) noexcept {
        return std::span(addresses_)
            .subspan(first_addresses_[update],
                     first_addresses_[update + 1] - first_addresses_[update]);
    }

    /// Collective. Assembles and writes the cells. If the file `defers_writes`, those that need
    /// no further message are left to `write_deferred`, as far as it `may_keep` them. A failure is
    /// kept in `outcome`.
    void write(Outcome& outcome);

    /// Local, and free of MPI.
    void write_deferred();

private:
    /// A cell that is ready to be written.
    struct Ready {
        Cell cell;
        std::uint64_t address;
        const std::byte* assembled;  ///< Null if its pieces are in the caller's memory.
    };

    [[nodiscard]] const std::byte* assemble(const Cell& cell, Arena& memory, Outcome& outcome);
    [[nodiscard]] bool may_defer(const Ready& ready);
    void write_in_batches(const Ready& ready);
    void write(const Ready& ready);

    SharedFile& file_;
    ExchangeBuffers& buffers_;
    PieceWriter pieces_;
    const plan::Update* dataset_ = nullptr;  ///< The one that `pieces_` is at.
    std::vector<Cell> cells_;
    std::vector<std::uint64_t> addresses_;
    std::vector<std::size_t> first_addresses_;  ///< By update, and one more.
    std::optional<Exchange> exchange_;
    Arena assembled_;  ///< Cells that are about to be written.
    Arena kept_;       ///< Assembled cells that are deferred.
    std::vector<Ready> deferred_;
};

}  // namespace cistern::transport
