/// \file
/// A series of iterations, as the ranks of a communicator see it.
#pragma once

#include <cistern/history.hpp>
#include <cistern/options.hpp>
#include <cistern/reader.hpp>
#include <cistern/writer.hpp>

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

namespace cistern {

namespace collector {
class Session;
}

/// Writes and reads the iterations of one series.
///
/// Every member but `abandon` is collective: all ranks call it in the same order with the same
/// arguments, or all get a `MismatchError`. Each first finishes a background commit, and raises its
/// failure. After an error the collector stays usable, unless a rank has closed or destroyed it.
class ParallelDataCollector {
public:
    /// `name` is a base (`sim` gives `sim_100.h5`), a pattern (`sim_%06T.h5`), or a name ending in
    /// `.h5` for one file that holds all iterations. Duplicates `comm`.
    ParallelDataCollector(MPI_Comm comm, const std::filesystem::path& name, Access access,
                          const Options& options = {});

    ParallelDataCollector(const ParallelDataCollector&) = delete;
    ParallelDataCollector& operator=(const ParallelDataCollector&) = delete;
    ParallelDataCollector(ParallelDataCollector&& other) noexcept = default;
    ParallelDataCollector& operator=(ParallelDataCollector&& other) noexcept;

    /// Closes, and reports a failure on standard error. While an exception unwinds it does not
    /// wait for the other ranks, which get a `PeerError`. Harmless after `MPI_Finalize`.
    ~ParallelDataCollector();

    /// Starts an iteration, creating directories as needed. One may be open at a time.
    [[nodiscard]] Writer begin(std::uint64_t id);

    /// Starts or continues a table with a row for each step: `energy` of the series `out/sim` is
    /// the file `out/sim.energy.h5`. \throws UsageError for a bad name, or another kind of file.
    [[nodiscard]] History history(std::string_view name);

    /// Opens a committed iteration. \throws NotFoundError, FormatError, IoError
    [[nodiscard]] Reader read(std::uint64_t id);

    /// Calls `load` with the newest iteration, and with older ones for as long as any rank meets
    /// damage. Returns the one that loaded, or nothing for an empty series. The damaged ones are
    /// then renamed, so that they are no longer iterations, unless the access is `read_only`.
    ///
    /// `load` is local work, as in `together`, and must overwrite what an earlier call has left.
    /// \throws FormatError if there are iterations and none loads; UsageError if a later job has
    /// written below the newest, so that there are two runs to choose from; any other error at
    /// once.
    std::optional<std::uint64_t> restore(const std::function<void(const Reader&)>& load);

    /// As `Reader::read_into` with an `indexed` block, but each byte of the file is read by one
    /// rank only, which sends it to those that ask for it. All ranks give a `Reader` of the same
    /// iteration and the same name and element type; one that needs nothing gives no ids.
    template <class Range>
        requires detail::Destination<Range>
    void read_into(const Reader& reader, std::string_view name, Range&& range, const Block& block) {
        read_bytes(reader, name, detail::to_destination(range), block);
    }

    /// The type-erased form of `read_into`.
    void read_bytes(const Reader& reader, std::string_view name, const MutableBuffer& buffer,
                    const Block& block);

    /// The committed iterations, ascending. One rank lists them, so all agree.
    [[nodiscard]] std::vector<std::uint64_t> iterations();
    [[nodiscard]] std::optional<std::uint64_t> latest();

    /// Follows a running job: the first iteration above `after` (without it, the first of all),
    /// or nothing if none is committed within `timeout`.
    [[nodiscard]] std::optional<std::uint64_t> wait_for_next(std::optional<std::uint64_t> after,
                                                             std::chrono::duration<double> timeout);

    /// Runs local work and returns its result, or raises the lowest failed rank's error on all.
    /// An exception that is not an `Error` arrives as a `PeerError` with its text.
    template <std::invocable Work>
    auto together(Work&& work) {
        using Result = std::decay_t<std::invoke_result_t<Work>>;
        if constexpr (std::is_void_v<Result>) {
            run_together([&] { std::invoke(std::forward<Work>(work)); });
        } else {
            std::optional<Result> result;
            run_together([&] { result.emplace(std::invoke(std::forward<Work>(work))); });
            return std::move(*result);  // NOLINT(bugprone-unchecked-optional-access)
        }
    }

    /// Deletes an iteration. \throws NotFoundError
    void remove(std::uint64_t id);

    /// Deletes all iterations above `id`, as after a restart from it.
    void remove_after(std::uint64_t id);

    /// Finishes a background commit.
    void wait();

    /// Finishes a background commit, abandons an open iteration, writes the rows of its histories,
    /// and releases the communicator. `Reader`s stay valid. May be repeated.
    void close();

    /// Local, for a rank that has failed and cannot tell whether the others have. Closes as the
    /// destructor does while an exception unwinds: it waits for them only for a moment, and those
    /// that go on get a `PeerError`. Borrowed data is free on return. May be repeated.
    void abandon() noexcept;

private:
    void run_together(const std::function<void()>& work);
    [[nodiscard]] collector::Session& session() const;

    std::shared_ptr<collector::Session> session_;
};

/// Collective. As the collector's `together`, for work that comes before there is a collector.
void together(MPI_Comm comm, const std::function<void()>& work);

}  // namespace cistern
