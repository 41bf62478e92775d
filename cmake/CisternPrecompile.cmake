# cistern_precompile(<target> [<header>...])
#
# Parsing the standard library takes most of the time of a typical file.
# -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON turns this off.
function(cistern_precompile target)
  target_precompile_headers(${target} PRIVATE
    <algorithm> <array> <chrono> <complex> <filesystem> <functional> <list> <map> <memory> <numeric>
    <optional> <ranges> <set> <span> <sstream> <string> <unordered_map> <vector> ${ARGN})
  # Without this, ccache would hand clang a header that it takes to be out of date.
  target_compile_options(${target} PRIVATE
    "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endfunction()
