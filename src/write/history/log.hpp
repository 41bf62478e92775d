/// \file
/// When the rows of a collector's histories are written, and what becomes of their errors.
#pragma once

#include "base/failure.hpp"
#include "read/series/pattern.hpp"
#include "write/comm/communicator.hpp"
#include "write/history/file.hpp"

#include <chrono>

namespace cistern::history {

/// One history, shared by its collector and its `History` objects. Every member is local. Only rank
/// 0's has a file, and the others ignore what they are given.
class Log {
public:
    Log(std::string_view name, std::optional<std::filesystem::path> file, FileOptions options);

    /// \name These keep their errors for `take_error`, and throw only after `close`
    /// \{
    void add(std::uint64_t iteration, std::span<const History::Entry> row);
    void reject(std::string_view reason);
    /// \}

    /// Rows that cannot be written stay for the next try.
    void write() noexcept;
    /// The same, before the collector commits an iteration.
    void write_before(std::uint64_t iteration) noexcept;
    /// For a series that follows openPMD; see `FileOptions::has_data_group`.
    void add_data_group() noexcept;

    [[nodiscard]] bool has_error() const noexcept { return error_.has_value(); }
    [[nodiscard]] Outcome take_error() noexcept { return std::exchange(error_, {}); }

    /// Drops what has not been written. An error that nobody has taken becomes a warning.
    void close() noexcept;

private:
    using Clock = std::chrono::steady_clock;

    void check_open() const;
    /// Returns whether `work` has succeeded. Of several errors, the first is kept.
    template <class Work>
    bool keeping_errors(const Work& work) noexcept;

    std::string subject_;  ///< As in `history "energy"`.
    std::optional<std::filesystem::path> file_;
    FileOptions options_;
    Rows rows_;
    Clock::time_point last_write_ = Clock::now();
    bool has_failed_ = false;                 ///< The last write.
    std::optional<std::uint64_t> committed_;  ///< Since the last `add`.
    bool is_closed_ = false;
    Outcome error_;
};

/// All of one collector. But for `open`, each member is local, and does to all what `Log`'s does.
class Logs {
public:
    /// Collective. The same name gives the same log.
    [[nodiscard]] std::shared_ptr<Log> open(const comm::Communicator& comm,
                                            const series::Pattern& series, std::string_view name,
                                            FileOptions options);

    void write() noexcept;
    void write_before(std::uint64_t iteration) noexcept;
    void add_data_group() noexcept;
    [[nodiscard]] bool has_error() const noexcept;
    /// One of them, if there are several.
    [[nodiscard]] Outcome take_error() noexcept;
    void close() noexcept;

private:
    std::map<std::string, std::shared_ptr<Log>, std::less<>> logs_;
};

}  // namespace cistern::history
