#include "write/comm/communicator.hpp"

#include "base/limits.hpp"
#include "base/message.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <numeric>

namespace cistern::comm {
namespace {

/// The counts and displacements of a call such as `MPI_Allgatherv`.
struct Counts {
    Counts(std::span<const std::uint64_t> counts, std::size_t factor) {
        for (int start = 0; const std::uint64_t count : counts) {
            starts.push_back(start);
            start += sizes.emplace_back(static_cast<int>(count * factor));
        }
    }

    std::vector<int> sizes;
    std::vector<int> starts;
};

void check_total(const std::vector<std::uint64_t>& sizes) {
    const std::uint64_t total = std::reduce(sizes.begin(), sizes.end());
    if (total > INT_MAX) {
        throw UsageError(concat("the names, extents and attributes of one round take ", total,
                                " bytes on all ranks together; the limit is 2 GiB"));
    }
}

RankBuffers only(std::string_view buffer) {
    RankBuffers buffers;
    buffers.push_back(buffer);
    return buffers;
}

}  // namespace

bool mpi_is_running() noexcept {
    int started = 0;
    int ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    return started != 0 && ended == 0;
}

void check(int status) {
    if (status != MPI_SUCCESS) {
        std::array<char, MPI_MAX_ERROR_STRING> text{};
        int length = 0;
        MPI_Error_string(status, text.data(), &length);
        throw IoError(concat("MPI failed: ", text.data()));
    }
}

void check_words(std::uint64_t words) {
    if (words > INT_MAX) {
        throw UsageError("the chunks of one round are too many to list in 16 GiB; use larger ones");
    }
}

template <class Allocate>
void Communicator::allocate_together(std::uint64_t bytes, Allocate allocate) const {
    if (bytes < 256 * KiB) {
        allocate();
    } else {
        together(allocate);
    }
}

Communicator::Communicator(MPI_Comm parent) {
    if (!mpi_is_running()) {
        throw UsageError("MPI is not running: call MPI_Init first, or read with cistern::Series");
    }
    if (parent == MPI_COMM_NULL) {
        throw UsageError("expected a communicator, received MPI_COMM_NULL");
    }
    int is_inter = 0;
    check(MPI_Comm_test_inter(parent, &is_inter));
    if (is_inter != 0) {
        throw UsageError("expected an intracommunicator, received an intercommunicator");
    }
    check(MPI_Comm_rank(parent, &rank_));
    check(MPI_Comm_size(parent, &size_));
    check(MPI_Comm_split(parent, 0, rank_, &handle_));
}

Communicator::Communicator(const Communicator& parent, int group) {
    check(MPI_Comm_split(parent.handle_, group, parent.rank_, &handle_));
    check(MPI_Comm_rank(handle_, &rank_));
    check(MPI_Comm_size(handle_, &size_));
}

void Communicator::release() noexcept {
    if (handle_ != MPI_COMM_NULL && mpi_is_running()) {
        MPI_Comm_free(&handle_);
    }
    handle_ = MPI_COMM_NULL;
}

std::vector<int> Communicator::lowest_ranks_of_nodes() const {
    std::vector<int> all(static_cast<std::size_t>(size_));
    if (size_ > 1) {
        MPI_Comm node = MPI_COMM_NULL;
        int lowest = rank_;
        check(MPI_Comm_split_type(handle_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node));
        check(MPI_Bcast(&lowest, 1, MPI_INT, 0, node));
        MPI_Comm_free(&node);
        check(MPI_Allgather(&lowest, 1, MPI_INT, all.data(), 1, MPI_INT, handle_));
    }
    return all;
}

std::uint64_t Communicator::maximum(std::uint64_t mine) const {
    maximise({&mine, 1});
    return mine;
}

bool Communicator::is_same_on_all_ranks(std::uint64_t mine) const {
    std::array extremes{mine, ~mine};  // The largest complement is that of the smallest number.
    maximise(extremes);
    return extremes[0] == ~extremes[1];
}

void Communicator::intersect(std::span<std::uint64_t> numbers) const {
    if (size_ > 1) {
        check(MPI_Allreduce(MPI_IN_PLACE, numbers.data(), static_cast<int>(numbers.size()),
                            MPI_UINT64_T, MPI_BAND, handle_));
    }
}

void Communicator::maximise(std::span<std::uint64_t> numbers) const {
    if (size_ > 1) {
        check(MPI_Allreduce(MPI_IN_PLACE, numbers.data(), static_cast<int>(numbers.size()),
                            MPI_UINT64_T, MPI_MAX, handle_));
    }
}

void Communicator::broadcast(std::string& bytes, int root) const {
    if (size_ == 1) {
        return;
    }
    std::uint64_t size = bytes.size();
    check(MPI_Bcast(&size, 1, MPI_UINT64_T, root, handle_));
    allocate_together(size, [&] { bytes.resize(size); });
    broadcast(std::as_writable_bytes(std::span(bytes)), root);
}

void Communicator::broadcast(std::span<std::byte> bytes, int root) const {
    for (std::size_t done = 0; size_ > 1 && done < bytes.size(); done += limits::transfer_bytes) {
        const auto count = static_cast<int>(std::min(bytes.size() - done, limits::transfer_bytes));
        check(MPI_Bcast(bytes.data() + done, count, MPI_BYTE, root, handle_));
    }
}

std::vector<std::uint64_t> Communicator::all_gather(std::span<const std::uint64_t> mine) const {
    if (size_ == 1) {
        return {mine.begin(), mine.end()};
    }
    const auto count = static_cast<int>(mine.size());
    std::vector<std::uint64_t> all(mine.size() * static_cast<std::size_t>(size_));
    check(
        MPI_Allgather(mine.data(), count, MPI_UINT64_T, all.data(), count, MPI_UINT64_T, handle_));
    return all;
}

RankBuffers Communicator::all_gather(std::string_view mine) const {
    return all_gather(mine, all_gather(std::array<std::uint64_t, 1>{mine.size()}));
}

RankBuffers Communicator::all_gather(std::string_view mine,
                                     const std::vector<std::uint64_t>& sizes) const {
    if (size_ == 1) {
        return only(mine);
    }
    check_total(sizes);
    RankBuffers all;
    allocate_together(std::reduce(sizes.begin(), sizes.end()), [&] { all = RankBuffers(sizes); });
    const Counts counts(sizes, 1);
    check(MPI_Allgatherv(mine.data(), static_cast<int>(mine.size()), MPI_BYTE, all.data(),
                         counts.sizes.data(), counts.starts.data(), MPI_BYTE, handle_));
    return all;
}

std::vector<std::uint64_t> Communicator::gather(std::uint64_t mine) const {
    std::vector<std::uint64_t> all(is_root() ? static_cast<std::size_t>(size_) : 0, mine);
    if (size_ > 1) {
        check(MPI_Gather(&mine, 1, MPI_UINT64_T, all.data(), 1, MPI_UINT64_T, 0, handle_));
    }
    return all;
}

void Communicator::gather(std::span<const std::byte> mine, void* all,
                          std::span<const std::uint64_t> counts, std::size_t item_bytes) const {
    if (size_ == 1) {
        std::ranges::copy(mine, static_cast<std::byte*>(all));
        return;
    }
    const Counts words(counts, item_bytes / 8);
    check(MPI_Gatherv(mine.data(), static_cast<int>(mine.size() / 8), MPI_UINT64_T, all,
                      words.sizes.data(), words.starts.data(), MPI_UINT64_T, 0, handle_));
}

void Communicator::scatter(const void* all, std::span<std::byte> mine,
                           std::span<const std::uint64_t> counts, std::size_t item_bytes) const {
    if (size_ == 1) {
        std::copy_n(static_cast<const std::byte*>(all), mine.size(), mine.data());
        return;
    }
    const Counts words(counts, item_bytes / 8);
    check(MPI_Scatterv(all, words.sizes.data(), words.starts.data(), MPI_UINT64_T, mine.data(),
                       static_cast<int>(mine.size() / 8), MPI_UINT64_T, 0, handle_));
}

void Communicator::agree(const Outcome& outcome) const {
    int first = outcome ? rank_ : size_;
    if (size_ > 1) {
        check(MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, handle_));
    }
    if (first == size_) {
        return;
    }
    if (handle_ == MPI_COMM_NULL) {
        outcome->raise();
    }
    Packer out;
    if (first == rank_) {
        const int origin = outcome->rank == Error::no_rank ? rank_ : outcome->rank;
        out.choice(outcome->cause).text(outcome->message).choice(origin);
    }
    std::string bytes = out.take();
    broadcast(bytes, first);
    Unpacker in(bytes);
    Failure{in.choice<ErrorCode>(), std::string(in.text()), in.choice<int>()}.raise();
}

}  // namespace cistern::comm
