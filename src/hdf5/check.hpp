/// \file
/// The one place where a failed HDF5 call becomes an exception.
#pragma once

#include <cistern/error.hpp>

#include <hdf5.h>

#include <string>
#include <string_view>

namespace cistern::h5 {

/// Stops HDF5 from printing its error stack for a scope, then restores the program's handler.
/// Every entry point of the library that reaches HDF5 holds one.
class Quiet {
public:
    Quiet() noexcept;
    Quiet(const Quiet&) = delete;
    Quiet& operator=(const Quiet&) = delete;
    ~Quiet();

private:
    H5E_auto2_t handler_ = nullptr;
    void* handler_data_ = nullptr;
};

/// The innermost cause on HDF5's error stack, in one line. Clears the stack.
struct Cause {
    std::string text;
    ErrorCode code = ErrorCode::format;  ///< `io` if the system or MPI-IO has refused.
};
[[nodiscard]] Cause take_cause();

/// Throws the error of the cause's code: `cannot <action> "<name>": <cause>`.
[[noreturn]] void fail(std::string_view action, std::string_view name = {});
[[noreturn]] void fail(const Cause& cause, std::string_view action, std::string_view name = {});

/// The way back, for a callback of HDF5's: puts an exception's text on the error stack, under the
/// codes given, unless it is about a lack of memory.
void push_error(const std::exception& error, hid_t major, hid_t minor) noexcept;

/// Passes on the result of a call that signals failure by a negative one.
template <class Result>
Result check(Result result, std::string_view action, std::string_view name = {}) {
    if (result < 0) {
        fail(action, name);
    }
    return result;
}

}  // namespace cistern::h5
