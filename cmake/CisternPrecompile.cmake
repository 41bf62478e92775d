# Two ways to a shorter build. Parsing the standard library takes most of the time of a typical file.

# -DCMAKE_UNITY_BUILD=ON compiles each directory of the library, and each other target, as one file. So
# the names in unnamed namespaces must differ within these.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
if(CMAKE_UNITY_BUILD)
  # GCC takes the sources for headers then.
  add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
endif()

# cistern_precompile(<target> [<header>...])
#
# -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON turns this off.
function(cistern_precompile target)
  # Joined, the other targets have too few files to gain. Targets cannot share the header, since
  # MPI and HDF5 may bring macros that change it.
  if(CMAKE_UNITY_BUILD AND NOT target STREQUAL cistern-write)
    return()
  endif()
  target_precompile_headers(${target} PRIVATE
    <algorithm> <array> <chrono> <complex> <filesystem> <functional> <list> <map> <memory> <numeric>
    <optional> <ranges> <set> <span> <sstream> <string> <unordered_map> <vector> ${ARGN})
  # Without this, ccache would hand clang a header that it takes to be out of date.
  target_compile_options(${target} PRIVATE
    "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endfunction()
