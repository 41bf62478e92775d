#include "write/routing/exchange.hpp"

#include "base/limits.hpp"
#include "base/scratch.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace cistern::routing {
namespace {

/// What the busiest rank moves in one step: little enough to stay in the cache where ranks are
/// few, and enough for messages of some size where they are many.
std::uint64_t step_bytes(int ranks) {
    return std::clamp<std::uint64_t>(16 * KiB * static_cast<std::size_t>(ranks), 512 * KiB,
                                     64 * MiB);
}

/// MPI counts in rows, so that its `int`s suffice.
class RowType {
public:
    explicit RowType(std::size_t bytes) {
        comm::check(MPI_Type_contiguous(static_cast<int>(bytes), MPI_BYTE, &handle_));
        comm::check(MPI_Type_commit(&handle_));
    }
    RowType(const RowType&) = delete;
    RowType& operator=(const RowType&) = delete;
    ~RowType() { MPI_Type_free(&handle_); }

    [[nodiscard]] MPI_Datatype handle() const noexcept { return handle_; }

private:
    MPI_Datatype handle_ = MPI_DATATYPE_NULL;
};

/// What moves at once: a few whole layers, or an equal fraction of every rank's part of one.
struct Step {
    std::uint64_t first_layer = 0;
    std::uint64_t layers = 1;
    std::uint64_t fraction = 0;
    std::uint64_t fractions = 1;
};

/// One side's buffer.
class StepBuffer {
public:
    /// No step may have more layers, or fewer fractions, than the `largest`.
    StepBuffer(const Side& side, const Step& largest, std::size_t row_bytes)
        : counts(side.bounds.size() - 1),
          starts(counts.size()),
          side_(side),
          row_bytes_(row_bytes) {
        std::size_t rows = 0;
        for (std::size_t rank = 0; rank < counts.size(); ++rank) {
            rows += (side.bounds[rank + 1] - side.bounds[rank] + largest.fractions - 1) /
                    largest.fractions;
        }
        bytes = storage_.get(largest.layers * rows * row_bytes).data();
    }

    void prepare(const Step& step) noexcept {
        step_ = step;
        for (std::size_t rank = 0; rank < counts.size(); ++rank) {
            counts[rank] = static_cast<int>(step.layers * (edge(rank, 1) - edge(rank, 0)));
        }
        std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
    }

    void copy() const {
        for (std::uint64_t layer = 0; layer < step_.layers; ++layer) {
            for (std::size_t rank = 0; rank < counts.size(); ++rank) {
                if (counts[rank] > 0) {
                    const std::size_t rows = static_cast<std::size_t>(counts[rank]) / step_.layers;
                    const std::size_t start = static_cast<std::size_t>(starts[rank]) + layer * rows;
                    side_.copy(step_.first_layer + layer, edge(rank, 0), rows,
                               bytes + start * row_bytes_);
                }
            }
        }
    }

    std::vector<int> counts;
    std::vector<int> starts;
    std::byte* bytes = nullptr;

private:
    /// Where a rank's fraction starts, that many steps from now.
    [[nodiscard]] std::size_t edge(std::size_t rank, std::uint64_t later) const noexcept {
        return side_.bounds[rank] + (side_.bounds[rank + 1] - side_.bounds[rank]) *
                                        (step_.fraction + later) / step_.fractions;
    }

    const Side& side_;
    std::size_t row_bytes_;
    Step step_;
    Scratch storage_;
};

}  // namespace

Bounds transpose(const comm::Communicator& comm, const Bounds& sent) {
    std::vector<std::uint64_t> mine(sent.size());
    std::vector<std::uint64_t> theirs(sent.size());
    std::adjacent_difference(sent.begin(), sent.end(), mine.begin());
    comm::check(
        MPI_Alltoall(&mine[1], 1, MPI_UINT64_T, &theirs[1], 1, MPI_UINT64_T, comm.handle()));
    Bounds received(sent.size());
    std::partial_sum(theirs.begin(), theirs.end(), received.begin());
    return received;
}

void exchange(const comm::Communicator& comm, std::size_t row_bytes, std::uint64_t layers,
              const Side& sending, const Side& receiving) {
    const std::uint64_t most_rows =
        comm.maximum(std::max(sending.bounds.back(), receiving.bounds.back()));
    if (most_rows == 0 || row_bytes == 0 || layers == 0) {
        return;
    }
    const std::uint64_t step_rows = std::max<std::uint64_t>(step_bytes(comm.size()) / row_bytes, 1);
    Step step{.layers = std::clamp<std::uint64_t>(step_rows / most_rows, 1, layers),
              .fractions = (most_rows + step_rows - 1) / step_rows};
    std::optional<RowType> row;
    std::optional<StepBuffer> out;
    std::optional<StepBuffer> in;
    comm.together([&] {
        row.emplace(row_bytes);
        out.emplace(sending, step, row_bytes);
        in.emplace(receiving, step, row_bytes);
    });
    for (; step.first_layer < layers; step.first_layer += step.layers) {
        step.layers = std::min(step.layers, layers - step.first_layer);
        for (step.fraction = 0; step.fraction < step.fractions; ++step.fraction) {
            out->prepare(step);
            in->prepare(step);
            out->copy();
            comm::check(MPI_Alltoallv(out->bytes, out->counts.data(), out->starts.data(),
                                      row->handle(), in->bytes, in->counts.data(),
                                      in->starts.data(), row->handle(), comm.handle()));
            in->copy();
        }
    }
}

}  // namespace cistern::routing
