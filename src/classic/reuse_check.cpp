#include "classic/reuse_check.hpp"

#include "classic/header.hpp"
#include "core/decimal.hpp"
#include "core/message.hpp"
#include "h5/file.hpp"
#include "h5/header.hpp"

#include <cistern/error.hpp>

#include <splash/sdc_defines.hpp>

namespace cistern::classic {
namespace {

using Uses = std::map<std::string, std::uint64_t>;

/// Whether `path` is `group`, or lies below it. The empty path is the iteration's own group.
bool lies_in(std::string_view path, std::string_view group) {
    return group.empty() ||
           (path.starts_with(group) && (path.size() == group.size() || path[group.size()] == '/'));
}

void refuse_if_used(const Uses& uses, std::uint64_t id, const std::string& path) {
    for (const auto& [used, user] : uses) {
        if (lies_in(used, path) || lies_in(path, used)) {
            throw UsageError(concat("cannot change iteration ", id, ": iteration ", user,
                                    " reuses its ", quote(used), "; remove that one first"));
        }
    }
}

Uses uses_in(const series::Catalog* catalog, std::uint64_t id,
             const std::set<std::uint64_t>& leaving = {}) {
    if (catalog == nullptr) {
        return {};
    }
    series::Ledger& ledger = catalog->ledger();
    ledger.refresh();
    const bool is_reused = ledger.user_of(id, leaving).has_value();
    if (const Outcome doubt = ledger.doubt_about(id, leaving)) {
        doubt->in(concat("cannot change iteration ", id)).raise();
    }
    return is_reused ? ledger.reused_paths(id) : Uses();
}

}  // namespace

const series::Catalog* KnownSeries::named(const std::filesystem::path& name) {
    if (name != name_) {
        name_ = name;
        try {
            catalog_ = std::make_unique<series::Catalog>(name);
        } catch (const UsageError&) {
            catalog_.reset();
        }
    }
    return catalog_.get();
}

ReuseCheck::ReuseCheck(const std::filesystem::path& file, KnownSeries* series)
    : file_(std::filesystem::absolute(file)), known_(series) {
    const std::string stem = file_.stem();
    const std::size_t digits = stem.find_last_not_of("0123456789") + 1;
    number_ =
        series != nullptr ? parse_decimal(std::string_view(stem).substr(digits)) : std::nullopt;
    pattern_ = file_.parent_path() / (stem.substr(0, digits) + "%T.h5");
}

void ReuseCheck::expect_unused() {
    if (number_ && std::filesystem::exists(file_)) {
        changed_.emplace();
        repeat();
    }
}

void ReuseCheck::expect_unused(hid_t file, std::uint64_t id, const std::string& path,
                               bool loses_data) {
    if (!is_modern_) {
        is_modern_ = has_attribute(file, SDC_GROUP_HEADER, "cisternFormat");
    }
    if (!loses_data && !*is_modern_) {
        return;
    }
    if (!uses_.contains(id)) {
        uses_.emplace(id, uses_of(file, id));
    }
    const std::string within =
        path.substr(std::min(path.size(), h5::iteration_path(id).size() + 1));
    refuse_if_used(uses_.at(id), id, within);
    if (id == number_) {
        changed_.insert(within);
    }
    if (within.empty() && loses_data) {
        removed_.insert(id);
        std::erase_if(uses_, [](const auto& entry) { return !entry.second.empty(); });
    }
}

void ReuseCheck::repeat() const {
    const Uses uses = changed_.empty() ? Uses() : uses_in(known_->named(pattern_), *number_);
    for (const std::string& path : changed_) {
        refuse_if_used(uses, *number_, path);
    }
}

ReuseCheck::Uses ReuseCheck::uses_of(hid_t file, std::uint64_t id) {
    if (!h5::has_link(file, h5::iteration_path(id))) {
        return {};
    }
    Uses uses = id == number_ ? uses_in(known_->named(pattern_), id) : Uses();
    if (is_modern_ == true) {
        uses.merge(uses_in(itself_.named(file_), id, removed_));
    }
    return uses;
}

}  // namespace cistern::classic
