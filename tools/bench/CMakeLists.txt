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
  mesh_nodes.cpp mesh_patches.cpp meshes.cpp timing.cpp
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

option(CISTERN_BENCH_ADIOS2 "Compare with ADIOS2, which must be built on the same MPI" OFF)
if(CISTERN_BENCH_ADIOS2)
  find_package(ADIOS2 2.11 REQUIRED COMPONENTS CXX MPI)
  target_sources(cistern-bench PRIVATE methods/adios2.cpp)
  target_link_libraries(cistern-bench PRIVATE adios2::cxx_mpi)
  target_compile_definitions(cistern-bench PRIVATE CISTERN_BENCH_ADIOS2)
endif()

option(CISTERN_BENCH_PNETCDF "Compare with PnetCDF, which must be built on the same MPI" OFF)
if(CISTERN_BENCH_PNETCDF)
  find_library(PnetCDF_LIBRARY pnetcdf HINTS "${PnetCDF_ROOT}/lib" REQUIRED)
  find_path(PnetCDF_INCLUDE_DIR pnetcdf.h HINTS "${PnetCDF_ROOT}/include" REQUIRED)
  target_sources(cistern-bench PRIVATE methods/pnetcdf.cpp)
  target_include_directories(cistern-bench SYSTEM PRIVATE "${PnetCDF_INCLUDE_DIR}")
  target_link_libraries(cistern-bench PRIVATE "${PnetCDF_LIBRARY}")
  target_compile_definitions(cistern-bench PRIVATE CISTERN_BENCH_PNETCDF)
endif()
