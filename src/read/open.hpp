/// \file
/// How the rest of the library makes a `Reader`.
#pragma once

#include "base/sys/file.hpp"
#include "hdf5/handle_manager.hpp"
#include "hdf5/preload.hpp"

#include <cistern/error.hpp>
#include <cistern/reader.hpp>

namespace cistern::reader {

/// How many files stay open where no collector's `max_open_files` applies.
inline constexpr std::size_t default_open_files = 64;

/// Whose part `Reader::share` gives.
struct CommRank {
    int rank = Error::no_rank;  ///< Also named in the `Reader`'s errors.
    int size = 1;
};

struct Opened {
    Reader reader;
    sys::Identity identity;  ///< Lets ranks check that they have opened the same file.
};

/// Local. Opens iteration `id` in `file` and keeps the handle in `handles` until the last copy of
/// the `Reader` is gone. If the manager closes it meanwhile it is reopened, and a file that has
/// been replaced by then is a `ChangedError`.
/// \throws NotFoundError, IoError, ChangedError, FormatError, UnsupportedError
[[nodiscard]] Opened open_iteration(const std::filesystem::path& file, std::uint64_t id,
                                    std::shared_ptr<h5::HandleManager> handles,
                                    CommRank comm_rank = {},
                                    std::shared_ptr<const h5::Preload> preload = {});

}  // namespace cistern::reader
