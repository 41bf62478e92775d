/// \file
/// What an iteration's file says about its place in a series.
#pragma once

#include "read/reuse_list.hpp"

#include <filesystem>

namespace cistern::series {

class Listing;

/// Of `/header`, in a file that was made to hold a whole series.
inline constexpr const char* one_file_attribute = "cisternOneFile";

enum class Contents : std::uint8_t {
    iteration,  ///< The one of its name, and no other. Of a damaged file, only the name is known.
    other_series,  ///< Such as the one file `run_1.h5`, which lies beside the series `run`.
    other,
};

/// What a file holds that has the name of iteration `id`, in a series with a file for each.
/// \throws IoError, if that cannot be known for the moment.
[[nodiscard]] Contents contents_of(const std::filesystem::path& file, std::uint64_t id);

/// Whether what has the name of iteration `id` belongs to another series. \throws IoError
[[nodiscard]] bool is_of_other_series(const Listing& listing, std::uint64_t id);

/// \throws UsageError, which says `cannot <verb>`, unless that is the iteration.
void refuse_foreign(std::string_view verb, const std::filesystem::path& file, std::uint64_t id);

/// What an iteration reuses; nothing if there is no such iteration.
[[nodiscard]] std::optional<reader::ReuseList> reuse_list_of(const std::filesystem::path& file,
                                                             std::uint64_t id);

}  // namespace cistern::series
