/// \file
/// What a file's first seal must know of it.
#pragma once

#include "base/failure.hpp"
#include "format/seal/read_back.hpp"

#include <filesystem>

namespace cistern::reader {

struct Sections {
    /// All of the file after its superblock, in ranges that each hold only data or only metadata,
    /// of only one iteration. Chunks that fail their checks are in none.
    seal::Surroundings parts;
    Outcome damage;  ///< The first that was found.
};

enum class Scrutiny : std::uint8_t {
    none,       ///< The file is taken as it is.
    checksums,  ///< Every check that it has is made: of its structures, Fletcher-32, and codecs.
};

/// It does not look at a seal. \throws as `Reader::open_file` does.
[[nodiscard]] Sections sections_of(const std::filesystem::path& path, Scrutiny scrutiny);

}  // namespace cistern::reader
