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

/// One side's buffer. Each step takes an equal fraction of every rank's part.
class StepBuffer {
public:
    StepBuffer(const Side& side, std::uint64_t steps, std::size_t row_bytes)
        : counts(side.bounds.size() - 1),
          starts(counts.size()),
          side_(side),
          steps_(steps),
          row_bytes_(row_bytes) {
        std::size_t rows = 0;
        for (std::size_t rank = 0; rank < counts.size(); ++rank) {
            rows += (side.bounds[rank + 1] - side.bounds[rank] + steps - 1) / steps;
        }
        bytes = storage_.get(rows * row_bytes).data();
    }

    void prepare(std::uint64_t step) noexcept {
        for (std::size_t rank = 0; rank < counts.size(); ++rank) {
            counts[rank] = static_cast<int>(edge(rank, step + 1) - edge(rank, step));
        }
        std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
    }

    void copy(std::uint64_t step) const {
        for (std::size_t rank = 0; rank < counts.size(); ++rank) {
            if (counts[rank] > 0) {
                side_.copy(edge(rank, step), static_cast<std::size_t>(counts[rank]),
                           bytes + static_cast<std::size_t>(starts[rank]) * row_bytes_);
            }
        }
    }

    std::vector<int> counts;
    std::vector<int> starts;
    std::byte* bytes = nullptr;

private:
    [[nodiscard]] std::size_t edge(std::size_t rank, std::uint64_t step) const noexcept {
        return side_.bounds[rank] + (side_.bounds[rank + 1] - side_.bounds[rank]) * step / steps_;
    }

    const Side& side_;
    std::uint64_t steps_;
    std::size_t row_bytes_;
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

void exchange(const comm::Communicator& comm, std::size_t row_bytes, const Side& sending,
              const Side& receiving) {
    std::array<std::uint64_t, 1> most_rows{
        std::max(sending.bounds.back(), receiving.bounds.back())};
    comm.maximise(most_rows);
    if (most_rows[0] == 0 || row_bytes == 0) {
        return;
    }
    const std::uint64_t step_rows = std::max<std::uint64_t>(step_bytes(comm.size()) / row_bytes, 1);
    const std::uint64_t steps = (most_rows[0] + step_rows - 1) / step_rows;
    std::optional<RowType> row;
    std::optional<StepBuffer> out;
    std::optional<StepBuffer> in;
    comm.together([&] {
        row.emplace(row_bytes);
        out.emplace(sending, steps, row_bytes);
        in.emplace(receiving, steps, row_bytes);
    });
    for (std::uint64_t step = 0; step < steps; ++step) {
        out->prepare(step);
        in->prepare(step);
        out->copy(step);
        comm::check(MPI_Alltoallv(out->bytes, out->counts.data(), out->starts.data(), row->handle(),
                                  in->bytes, in->counts.data(), in->starts.data(), row->handle(),
                                  comm.handle()));
        in->copy(step);
    }
}

}  // namespace cistern::routing
