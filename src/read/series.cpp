#include <cistern/series.hpp>

#include "base/failure.hpp"
#include "base/message.hpp"
#include "base/sys/directory.hpp"
#include "read/series/runs.hpp"
#include "read/series/state.hpp"

namespace cistern {

Series::Series(std::shared_ptr<const State> state) noexcept : state_(std::move(state)) {}

Series Series::open(const std::filesystem::path& name, std::size_t threads, Checking checking) {
    return Series(std::make_shared<const State>(name, threads, checking));
}

std::vector<std::uint64_t> Series::iterations() const { return state_->listing.iterations(); }

std::optional<std::uint64_t> Series::latest() const {
    const std::vector<std::uint64_t> ids = iterations();
    return ids.empty() ? std::nullopt : std::optional(ids.back());
}

std::optional<std::uint64_t> Series::wait_for_next(std::optional<std::uint64_t> after,
                                                   std::chrono::duration<double> timeout) const {
    return state_->listing.wait_for_next(after, timeout);
}

Reader Series::read(std::uint64_t id) const {
    Reader opened = reader::open_iteration(file(id), id, state_->opening).reader;
    reader::warn_if_open_elsewhere(opened);
    return opened;
}

std::filesystem::path Series::file(std::uint64_t id) const { return state_->listing.file(id); }

std::vector<std::filesystem::path> Series::leftovers() const { return state_->listing.leftovers(); }

void Series::warn_of_two_runs() const {
    Outcome ignored;  // Whoever reads the series meets that error too.
    attempt(ignored, [&] { series::Runs(state_->listing).warn_of_conflict(); });
}

}  // namespace cistern
