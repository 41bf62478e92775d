/// \file
/// What the `cistern` program needs of a file beyond `Reader`. This is not part of the public
/// interface, and may change in any release.
#pragma once

#include <cistern/error.hpp>
#include <cistern/reader.hpp>

namespace cistern::detail {

/// A name in a file, and what it leads to.
struct Link {
    enum class Kind : std::uint8_t { hard, soft, external };
    enum class Target : std::uint8_t {
        dataset,
        group,
        named_type,
        known_group,  ///< A group that is listed, with its members, under the name `same_as`.
        nothing,      ///< A soft or external link whose object is missing.
        damaged,      ///< An object that does not open, or a group whose links cannot be read.
        unreadable,   ///< The same, for any other cause than damage.
    };

    std::string path;
    Kind kind = Kind::hard;
    Target target = Target::nothing;
    std::string destination = {};  ///< Where a soft or external link points, in words.
    std::string same_as = {};
    std::string fault = {};  ///< Why it is damaged or unreadable.
};

/// Looks at a file through a `Reader`, and throws as that does.
class Inspector {
public:
    explicit Inspector(Reader reader) noexcept : reader_(std::move(reader)) {}

    /// The object `start` and every link below it, sorted by path. Each group is entered once,
    /// whichever kind of link leads to it, and through a hard link if there is one.
    [[nodiscard]] std::vector<Link> links(std::string_view start) const;

    /// Reads a box of a dataset in the stored type, whatever that is, and discards the values.
    void read_stored(std::string_view name, const Box& box) const;

    /// The same for every attribute of an object.
    void read_attributes(std::string_view path) const;

    /// As `Reader::info`, but a dataset that lies in subfiles has the filters and the stored bytes
    /// of its parts there.
    [[nodiscard]] DatasetInfo info_with_subfiles(std::string_view name) const;

private:
    Reader reader_;
};

/// The subfiles that a file lists, whether they are there or not; none if it does not open.
[[nodiscard]] std::vector<std::filesystem::path> subfiles_of(const std::filesystem::path& file);

/// \throws FormatError, which names it, if one of them is missing.
void check_subfiles_exist(const std::filesystem::path& file);

/// If a job has written below the highest iteration since that was written, says so, and how to
/// choose between the two runs.
void warn_of_two_runs(const std::filesystem::path& series);

}  // namespace cistern::detail
