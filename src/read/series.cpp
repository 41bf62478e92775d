#include <cistern/series.hpp>

#include "base/message.hpp"
#include "base/sys/directory.hpp"
#include "read/open.hpp"
#include "write/series/removal.hpp"

namespace cistern {

struct Series::State {
    explicit State(const std::filesystem::path& name) : catalog(name) {}

    series::Catalog catalog;
    std::shared_ptr<h5::HandleManager> handles =
        std::make_shared<h5::HandleManager>(reader::default_open_files);
};

Series::Series(std::shared_ptr<const State> state) noexcept : state_(std::move(state)) {}

Series Series::open(const std::filesystem::path& name) {
    return Series(std::make_shared<const State>(name));
}

std::vector<std::uint64_t> Series::iterations() const {
    std::vector<std::uint64_t> ids = state_->catalog.iterations();
    // Only the one file can be there without an iteration.
    if (ids.empty() && sys::type_at(file(0)) == std::filesystem::file_type::not_found) {
        const series::Pattern& pattern = state_->catalog.pattern();
        throw NotFoundError(concat("there is no iteration to list: no file is named ",
                                   quote((pattern.directory() / pattern.text()).native())));
    }
    return ids;
}

std::optional<std::uint64_t> Series::latest() const {
    const std::vector<std::uint64_t> ids = state_->catalog.iterations();
    return ids.empty() ? std::nullopt : std::optional(ids.back());
}

std::optional<std::uint64_t> Series::wait_for_next(std::optional<std::uint64_t> after,
                                                   std::chrono::duration<double> timeout) const {
    return state_->catalog.wait_for_next(after, timeout);
}

Reader Series::read(std::uint64_t id) const {
    return reader::open_iteration(file(id), id, state_->handles).reader;
}

std::filesystem::path Series::file(std::uint64_t id) const { return state_->catalog.file(id); }

std::vector<std::filesystem::path> Series::leftovers() const { return state_->catalog.leftovers(); }

void Series::remove(std::uint64_t id) const { series::remove_one(state_->catalog, id); }

bool Series::recover() const { return state_->catalog.recover(); }

}  // namespace cistern
