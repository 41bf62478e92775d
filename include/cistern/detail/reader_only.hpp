/// \file
/// What the reader-only build says when it is asked to write. This is not part of the public
/// interface.
#pragma once

#include <cistern/error.hpp>

namespace cistern::detail {

/// `task` is as in `remove an iteration`.
[[noreturn]] inline void refuse_in_reader_only(const std::string& task) {
    throw UsageError("cannot " + task +
                     ": this is the reader-only build of Cistern, which changes no file. Build it "
                     "with MPI and HDF5, and without CISTERN_READER_ONLY");
}

}  // namespace cistern::detail
