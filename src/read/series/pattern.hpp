/// \file
/// The names of a series' files. Pure: it never looks at the disk.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace cistern::series {

class Pattern {
public:
    /// From a base (`sim`), a pattern (`sim_%06T.h5`), or the one file's name (`sim.h5`).
    /// \throws UsageError for an empty name, a directory's, or one with two `%T`.
    explicit Pattern(const std::filesystem::path& name);

    /// The files `<prefix><number>.h5`, whatever characters the prefix has.
    [[nodiscard]] static Pattern with_prefix(const std::filesystem::path& prefix);

    [[nodiscard]] const std::filesystem::path& directory() const noexcept { return directory_; }
    [[nodiscard]] bool is_one_file() const noexcept { return one_file_; }
    /// The number of digits that the name asks for; 0 if it asks for none.
    [[nodiscard]] std::size_t width() const noexcept { return width_; }

    /// As in `sim_%06T.h5`, or the one file's name.
    [[nodiscard]] std::string text() const;

    /// The same with its directory, but without a width, which two jobs may spell differently.
    [[nodiscard]] std::filesystem::path unpadded() const;

    /// The file of an iteration, whose number is padded with zeros to `width` digits.
    [[nodiscard]] std::filesystem::path file(std::uint64_t id, std::size_t width) const;

    /// The file of a history: `sim.energy.h5` for `sim_%T.h5` or `sim.h5`.
    /// \throws UsageError for a name that is no plain word, or that would make it an iteration.
    [[nodiscard]] std::filesystem::path history(std::string_view name) const;
    /// What comes before the history's name in that: `sim.`.
    [[nodiscard]] std::string history_prefix() const;

    struct Match {
        std::uint64_t id;
        std::size_t width;  ///< 0 unless the number has a leading zero.
    };
    /// The iteration that a file's name stands for. A stated width must be met.
    [[nodiscard]] std::optional<Match> match(std::string_view file_name) const;
    /// Whether a file of this name would belong to the series.
    [[nodiscard]] bool includes(std::string_view file_name) const {
        return one_file_ ? file_name == prefix_ : match(file_name).has_value();
    }

private:
    Pattern() = default;

    std::filesystem::path directory_;
    std::string prefix_;
    std::string suffix_;
    std::size_t width_ = 0;
    bool one_file_ = false;
};

/// A file's name as `<prefix><number>.h5`.
struct NumberedName {
    std::filesystem::path prefix;  ///< With the directory, for `Pattern::with_prefix`.
    std::uint64_t number;
};

/// Nothing if no number comes before the extension.
[[nodiscard]] std::optional<NumberedName> split_number(const std::filesystem::path& file);

}  // namespace cistern::series
