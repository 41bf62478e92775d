#include "write/history/log.hpp"

#include "base/limits.hpp"
#include "base/message.hpp"

#include <algorithm>

namespace cistern::history {
namespace {

constexpr std::chrono::seconds longest_wait{2};
constexpr std::size_t most_buffered_bytes = 16 * MiB;

}  // namespace

Log::Log(std::string_view name, std::optional<std::filesystem::path> file, FileOptions options)
    : subject_("history " + quote(name)), file_(std::move(file)), options_(options) {
    if (file_ && !keeping_errors([&] { prepare_file(*file_, options_); })) {
        error_->raise();
    }
}

template <class Work>
bool Log::keeping_errors(const Work& work) noexcept {
    Outcome outcome;
    attempt(outcome, work);
    if (outcome && !error_) {
        error_ = outcome->in(subject_);
    }
    return !outcome;
}

void Log::check_open() const {
    if (is_closed_) {
        throw UsageError(subject_ + ": its collector has been closed");
    }
}

void Log::add(std::uint64_t iteration, std::span<const History::Entry> row) {
    check_open();
    if (!file_ || !keeping_errors([&] { rows_.add(iteration, row); })) {
        return;
    }
    // A restart from a checkpoint would not repeat the row that follows its commit.
    const bool is_committed = std::exchange(committed_, {}) == iteration;
    const bool is_full = !has_failed_ && rows_.bytes() >= most_buffered_bytes;
    if (is_committed || is_full || Clock::now() - last_write_ >= longest_wait) {
        write();
    }
}

void Log::reject(std::string_view reason) {
    check_open();
    if (file_) {
        keeping_errors([&] { throw UsageError(std::string(reason)); });
    }
}

void Log::write() noexcept {
    if (rows_.empty()) {
        return;
    }
    has_failed_ = !keeping_errors([&] { write_rows(*file_, rows_, options_); });
    if (!has_failed_) {
        rows_.clear();
    }
    last_write_ = Clock::now();
}

void Log::write_before(std::uint64_t iteration) noexcept {
    write();
    committed_ = iteration;
}

void Log::add_data_group() noexcept {
    if (file_ && !std::exchange(options_.has_data_group, true)) {
        keeping_errors([&] { write_rows(*file_, {}, options_); });
    }
}

void Log::close() noexcept {
    is_closed_ = true;
    rows_ = {};
    if (const Outcome error = take_error()) {
        warn(error->message);
    }
}

std::shared_ptr<Log> Logs::open(const comm::Communicator& comm, const series::Pattern& series,
                                std::string_view name, FileOptions options) {
    const std::string expected = comm.from_root([&] { return std::string(name); });
    comm.together([&] {
        if (name != expected) {
            throw MismatchError(concat("expected the history ", quote(expected),
                                       " as on rank 0, received ", quote(name)));
        }
    });
    if (const auto known = logs_.find(name); known != logs_.end()) {
        return known->second;
    }
    std::shared_ptr<Log> log;
    comm.together([&] {
        const auto file = comm.is_root() ? std::optional(series.history(name)) : std::nullopt;
        log = std::make_shared<Log>(name, file, options);
    });
    return logs_.emplace(name, log).first->second;
}

void Logs::write() noexcept {
    for (const auto& [name, log] : logs_) {
        log->write();
    }
}

void Logs::write_before(std::uint64_t iteration) noexcept {
    for (const auto& [name, log] : logs_) {
        log->write_before(iteration);
    }
}

void Logs::add_data_group() noexcept {
    for (const auto& [name, log] : logs_) {
        log->add_data_group();
    }
}

bool Logs::has_error() const noexcept {
    return std::ranges::any_of(logs_, [](const auto& entry) { return entry.second->has_error(); });
}

Outcome Logs::take_error() noexcept {
    for (const auto& [name, log] : logs_) {
        if (log->has_error()) {
            return log->take_error();
        }
    }
    return std::nullopt;
}

void Logs::close() noexcept {
    for (const auto& [name, log] : std::exchange(logs_, {})) {
        log->close();
    }
}

}  // namespace cistern::history

namespace cistern {

history::Log& History::log() const {
    if (!log_) {
        throw UsageError("the History has been moved from");
    }
    return *log_;
}

void History::add(std::uint64_t iteration, std::span<const Entry> row) {
    log().add(iteration, row);
}

void History::reject(std::string_view reason) { log().reject(reason); }

}  // namespace cistern
