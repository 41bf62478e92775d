# libFuzzer programs, which scripts/fuzz builds and runs. They compile the few sources that they
# need themselves, so that the library stays free of instrumentation.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "CISTERN_FUZZ needs clang: set CXX=clang++")
endif()

set(src "${PROJECT_SOURCE_DIR}/src")
file(GLOB_RECURSE sources CONFIGURE_DEPENDS
     "${src}/base/*.cpp" "${src}/format/decode/*.cpp" "${src}/write/config/*.cpp")
list(APPEND sources "${src}/format/checksum.cpp" "${src}/read/series/pattern.cpp")
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)

add_library(cistern-fuzzed STATIC ${sources})
set_target_properties(cistern-fuzzed PROPERTIES UNITY_BUILD_MODE GROUP)
cistern_group_by_directory("${src}" ${sources})
target_compile_features(cistern-fuzzed PUBLIC cxx_std_20)
target_compile_options(cistern-fuzzed PUBLIC -O1 -g -UNDEBUG ${sanitizers} -fsanitize=fuzzer-no-link)
target_include_directories(cistern-fuzzed PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_options(cistern-fuzzed INTERFACE ${sanitizers} -fsanitize=fuzzer)
target_link_libraries(cistern-fuzzed PUBLIC
  MPI::MPI_CXX PkgConfig::CisternCodecs nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)

foreach(name codec decode options pattern)
  add_executable(fuzz-${name} ${name}.cpp)
  target_link_libraries(fuzz-${name} PRIVATE cistern-fuzzed)
endforeach()

set(dump dump.cpp lookups.cpp stored_elements.cpp)
list(TRANSFORM dump PREPEND ${PROJECT_SOURCE_DIR}/tests/format/decode/)
target_sources(fuzz-decode PRIVATE ${dump})
target_include_directories(fuzz-decode PRIVATE ${PROJECT_SOURCE_DIR}/tests)
