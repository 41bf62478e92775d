/// \file
/// Exceptions, by cause. A collective call throws the same one, with the same text, on every rank.
#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace cistern {

/// The class of an `Error` as a number. C and Fortran return the same numbers, and 0 for success.
enum class ErrorCode : std::uint8_t {
    usage = 1,
    mismatch = 2,
    not_found = 3,
    io = 4,
    format = 5,
    missing_filter = 6,
    peer = 7,
    other = 8,  ///< A plain `Error`.
    unsupported = 9,
    out_of_memory = 10,
    changed = 11,
};

/// The base of everything that Cistern throws.
class Error : public std::runtime_error {
public:
    /// The `rank()` of an error that belongs to no rank, as in a program without MPI.
    static constexpr int no_rank = -1;

    /// With a rank, `what()` starts with `rank N: `.
    explicit Error(const std::string& message, int rank = no_rank)
        : std::runtime_error(rank == no_rank ? message
                                             : "rank " + std::to_string(rank) + ": " + message),
          rank_(rank) {}

    /// Where the error arose, in the collector's communicator. Of several ranks, the lowest.
    [[nodiscard]] int rank() const noexcept { return rank_; }

    [[nodiscard]] ErrorCode code() const noexcept;

private:
    int rank_;
};

/// A call or an argument is wrong in itself.
class UsageError : public Error {
public:
    using Error::Error;
};

/// Ranks disagree with each other, or a request with what is stored.
class MismatchError : public Error {
public:
    using Error::Error;
};

/// There is no such file, iteration, dataset or attribute.
class NotFoundError : public Error {
public:
    using Error::Error;
};

/// The system refused: no space, no permission, a failed transfer, a file that another is writing.
class IoError : public Error {
public:
    using Error::Error;
};

/// There was not enough memory.
class OutOfMemoryError : public IoError {
public:
    using IoError::IoError;
};

/// A file was changed or replaced while it was read. Opening it again gives its new state.
class ChangedError : public IoError {
public:
    using IoError::IoError;
};

/// A file's bytes are wrong: it is damaged, or is not HDF5. That is so if `code()` is `format`.
class FormatError : public Error {
public:
    using Error::Error;
};

/// No damage: a file holds what this release cannot read, such as an unknown type or version.
class UnsupportedError : public FormatError {
public:
    using FormatError::FormatError;
};

/// A dataset needs an HDF5 filter that is not available.
class MissingFilterError : public Error {
public:
    using Error::Error;
};

/// A rank abandoned the iteration, left the collector, or failed in the program's own code.
class PeerError : public Error {
public:
    using Error::Error;
};

/// Receives a warning: one line, without its end. It may be called on the thread of a background
/// commit, and must not call Cistern. If it throws, the warning goes to standard error.
using WarningHandler = std::function<void(std::string_view)>;

/// Sends this process's warnings to `handler`; an empty one sends them to standard error again.
/// Returns the handler that it replaces.
WarningHandler set_warning_handler(WarningHandler handler);

}  // namespace cistern
