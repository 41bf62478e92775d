/// \file
/// Keeps the classic interface from changing what a later iteration of the modern one reuses.
#pragma once

#include "series/catalog.hpp"

#include <map>

namespace cistern::classic {

/// The series that a collector has last met. It is kept from one `open` to the next, so that the
/// later iterations are not read again for each file.
class KnownSeries {
public:
    /// Null for a name that no series can have.
    [[nodiscard]] const series::Catalog* named(const std::filesystem::path& name);

private:
    std::filesystem::path name_;
    std::unique_ptr<series::Catalog> catalog_;
};

/// For one file, from its opening to its commit. All is local, and throws UsageError to refuse.
class ReuseCheck {
public:
    /// With `series`, the file may be one of a series with a file for each iteration.
    ReuseCheck(const std::filesystem::path& file, KnownSeries* series);

    /// The file is going to be replaced as a whole.
    void expect_unused();

    /// `path`, which starts at the file's root, is going to be changed, replaced or removed. Unless
    /// that `loses_data`, only a file of the modern interface is checked.
    void expect_unused(hid_t file, std::uint64_t id, const std::string& path, bool loses_data);

    /// Before the commit: another job may have come to reuse something meanwhile.
    void repeat() const;

private:
    /// By path, an iteration that reuses it.
    using Uses = std::map<std::string, std::uint64_t>;

    [[nodiscard]] Uses uses_of(hid_t file, std::uint64_t id);

    std::filesystem::path file_;
    KnownSeries* known_;
    std::optional<std::uint64_t> number_;  ///< With which the file's name ends.
    std::filesystem::path pattern_;        ///< The name with `%T` for that number.
    KnownSeries itself_;                   ///< The file as a series in one file.
    std::optional<bool> is_modern_;
    std::map<std::uint64_t, Uses> uses_;  ///< By iteration.
    std::set<std::string> changed_;       ///< Within iteration `number_`.
    std::set<std::uint64_t> removed_;
};

}  // namespace cistern::classic
