find_package(CLI11 2 QUIET)
cistern_optional_part(possible "the benchmark" CISTERN_BUILD_TOOLS CLI11_FOUND libcli11-dev)
if(NOT possible)
  return()
endif()

add_library(cistern-bench-core STATIC arrays.cpp machine.cpp statistics.cpp workload.cpp)
target_include_directories(cistern-bench-core PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(cistern-bench-core
  PUBLIC cistern-internals CLI11::CLI11 nlohmann_json::nlohmann_json)

add_executable(cistern-bench
  expense.cpp growth.cpp growth_subjects.cpp main.cpp method.cpp report.cpp runner.cpp
  mesh_nodes.cpp mesh_patches.cpp meshes.cpp site.cpp timing.cpp
  methods/cistern.cpp methods/classic.cpp methods/hdf5.cpp methods/raw.cpp)
target_link_libraries(cistern-bench PRIVATE cistern-bench-core splash ${CMAKE_DL_LIBS})

add_executable(cistern-bench-planner planner.cpp simulation.cpp)
target_link_libraries(cistern-bench-planner PRIVATE cistern-bench-core)

add_executable(cistern-bench-format format.cpp)
target_link_libraries(cistern-bench-format PRIVATE cistern-bench-core)

add_executable(cistern-bench-layouts layouts.cpp timing.cpp)
target_link_libraries(cistern-bench-layouts PRIVATE cistern-bench-core)

# These hold no loop that is timed, and optimising CLI11 and the JSON library is slow.
set_source_files_properties(main.cpp planner.cpp report.cpp PROPERTIES COMPILE_OPTIONS -O0)

if(TARGET Cistern::Fortran AND TARGET cistern-python AND BUILD_SHARED_LIBS)
  add_subdirectory(languages)
endif()

# A peer must be built on the same MPI. With ON it is required, and with AUTO used if it is found.
set(CISTERN_BENCH_ADIOS2 OFF CACHE STRING "Compare with ADIOS2: ON, OFF or AUTO")
set(CISTERN_BENCH_PNETCDF OFF CACHE STRING "Compare with PnetCDF: ON, OFF or AUTO")
foreach(peer ADIOS2 PNETCDF)
  set(${peer}_need REQUIRED)
  if(CISTERN_BENCH_${peer} STREQUAL "AUTO")
    set(${peer}_need "")
  endif()
endforeach()

if(CISTERN_BENCH_ADIOS2)
  find_package(ADIOS2 2.11 QUIET ${ADIOS2_need} COMPONENTS CXX MPI)
endif()
if(CISTERN_BENCH_ADIOS2 AND ADIOS2_FOUND)
  target_sources(cistern-bench PRIVATE methods/adios2.cpp)
  target_link_libraries(cistern-bench PRIVATE adios2::cxx_mpi)
  target_compile_definitions(cistern-bench PRIVATE CISTERN_BENCH_ADIOS2)
endif()

if(CISTERN_BENCH_PNETCDF)
  set(prefixes ${PnetCDF_ROOT} $ENV{PnetCDF_ROOT})
  find_library(PnetCDF_LIBRARY pnetcdf HINTS ${prefixes} PATH_SUFFIXES lib lib64 ${PNETCDF_need})
  find_path(PnetCDF_INCLUDE_DIR pnetcdf.h HINTS ${prefixes} PATH_SUFFIXES include ${PNETCDF_need})
endif()
if(CISTERN_BENCH_PNETCDF AND PnetCDF_LIBRARY AND PnetCDF_INCLUDE_DIR)
  target_sources(cistern-bench PRIVATE methods/pnetcdf.cpp)
  target_include_directories(cistern-bench SYSTEM PRIVATE "${PnetCDF_INCLUDE_DIR}")
  target_link_libraries(cistern-bench PRIVATE "${PnetCDF_LIBRARY}")
  target_compile_definitions(cistern-bench PRIVATE CISTERN_BENCH_PNETCDF)
endif()
