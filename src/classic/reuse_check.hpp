/// \file
/// Keeps the classic interface from changing what a later iteration of the modern one reuses.
#pragma once

#include "write/series/catalog.hpp"
#include "write/series/draft.hpp"

#include <map>

namespace cistern::classic {

/// Whether a file is one iteration of a series that has a file for each.
enum class InSeries : std::uint8_t {
    no,
    maybe,  ///< If its name ends with the number of the only iteration that it holds.
    yes,
};

/// For one file, from its opening to its commit. All is local, and throws UsageError to refuse.
class ReuseCheck {
public:
    ReuseCheck(const std::filesystem::path& file, InSeries in_series);

    /// The file is going to be replaced as a whole.
    void expect_unused();

    /// `path`, which starts at the file's root, is going to be changed, replaced or removed. Unless
    /// that `loses_data`, only a file of the modern interface is checked.
    void expect_unused(hid_t file, std::uint64_t id, const std::string& path, bool loses_data);

    /// Checks again and publishes, while no other job can come to reuse anything.
    void publish(series::Draft& draft) const;

private:
    /// By path, an iteration that reuses it.
    using Uses = std::map<std::string, std::uint64_t>;

    [[nodiscard]] Uses uses_of(hid_t file, std::uint64_t id);
    [[nodiscard]] Uses uses_by_other_files() const;

    std::filesystem::path file_;
    InSeries in_series_;
    std::uint64_t number_ = 0;               ///< With which the file's name ends.
    std::filesystem::path prefix_;           ///< The name before that number.
    std::optional<series::Catalog> itself_;  ///< The file as a series in one file.
    std::optional<bool> is_modern_;
    std::map<std::uint64_t, Uses> uses_;  ///< By iteration.
    std::set<std::string> changed_;       ///< Within iteration `number_`.
    series::IdSet removed_;
};

}  // namespace cistern::classic
