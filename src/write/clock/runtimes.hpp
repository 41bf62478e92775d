/// \file
/// Telling the signal handlers of runtime libraries from the program's own.
#pragma once

#include <cstdint>

namespace cistern::clock {

/// Whether the function at `address` belongs to a Fortran runtime or to MPI. Those install handlers
/// unasked, which end the process: gfortran's for XCPU and QUIT, Intel Fortran's for TERM and INT,
/// and MPICH's for USR1.
///
/// A shared runtime is known by its file's name. One that is linked statically, as Intel's is by
/// default, is known by the function's name, unless the program has been stripped.
[[nodiscard]] bool is_in_runtime(std::uintptr_t address);

}  // namespace cistern::clock
