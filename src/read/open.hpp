/// \file
/// How the rest of the library makes a `Reader`.
#pragma once

#include "format/seal/checked_source.hpp"
#include "read/open_files.hpp"
#include "read/preload.hpp"

#include <cistern/error.hpp>
#include <cistern/reader.hpp>

namespace cistern::reader {

/// Whose part `Reader::share` gives.
struct CommRank {
    int rank = Error::no_rank;  ///< Also named in the `Reader`'s errors.
    int size = 1;
};

struct Opening {
    /// Keeps the descriptors until the last copy of the `Reader` is gone. If it closes one
    /// meanwhile that is reopened, and a file that has been replaced by then is a `ChangedError`.
    std::shared_ptr<OpenFiles> open_files = std::make_shared<OpenFiles>();
    std::size_t threads = 0;  ///< That one read may use; with 0, `default_threads()`.
    CommRank comm_rank = {};
    std::shared_ptr<const Preload> preload = {};
    seal::Trust trust = seal::Trust::nothing;
};

[[nodiscard]] constexpr seal::Trust trust_for(Checking checking) noexcept {
    return checking == Checking::on ? seal::Trust::nothing : seal::Trust::everything;
}

/// Says so if another program has taken the seal of the reader's file by opening it for writing.
void warn_if_open_elsewhere(const Reader& reader);

struct Opened {
    Reader reader;
    sys::Identity identity;  ///< Lets ranks check that they have opened the same file.
};

/// Local. \throws NotFoundError, IoError, ChangedError, FormatError, UnsupportedError
[[nodiscard]] Opened open_iteration(const std::filesystem::path& file, std::uint64_t id,
                                    const Opening& opening = {});

/// Opens a file. \throws as above; UnsupportedError if its header states a newer format.
void check_format(const std::filesystem::path& file);

}  // namespace cistern::reader
