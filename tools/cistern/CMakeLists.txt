find_package(CLI11 2 QUIET)
find_package(pugixml QUIET)
pkg_check_modules(CisternCairo QUIET IMPORTED_TARGET cairo)
cistern_optional_part(possible "the cistern program" CISTERN_BUILD_TOOLS
  CLI11_FOUND libcli11-dev pugixml_FOUND libpugixml-dev CisternCairo_FOUND libcairo2-dev
  nlohmann_json_FOUND nlohmann-json3-dev)
if(NOT possible)
  return()
endif()

add_executable(cistern-program
  check.cpp contents.cpp input.cpp json.cpp latest.cpp ls.cpp main.cpp names.cpp
  new_file.cpp numbers.cpp pieces.cpp print_text.cpp reports.cpp stats.cpp
  summary.cpp terminal.cpp
  diff/datasets.cpp diff/diff.cpp diff/elements.cpp
  netcdf/netcdf.cpp netcdf/parts.cpp netcdf/structure.cpp
  parquet/arrow_process.cpp parquet/export.cpp parquet/metadata.cpp
  plot/amr.cpp plot/extremes.cpp plot/figure.cpp plot/labels.cpp plot/line.cpp plot/plot.cpp
  plot/scale.cpp plot/slice.cpp plot/source.cpp plot/over_time.cpp
  view/computed.cpp view/index_file.cpp view/timeline.cpp
  vtkhdf/arrays.cpp vtkhdf/partitions.cpp vtkhdf/structured.cpp vtkhdf/unstructured.cpp
  vtkhdf/vtkhdf.cpp
  xdmf/grid_writer.cpp xdmf/items.cpp xdmf/splash.cpp xdmf/topology.cpp xdmf/xdmf.cpp)
if(CISTERN_READER_ONLY)
  target_sources(cistern-program PRIVATE absent.cpp)
else()
  target_sources(cistern-program PRIVATE
    parquet/import.cpp prune.cpp recover.cpp repack.cpp seal.cpp tune.cpp)
endif()
cistern_precompile(cistern-program)
set_target_properties(cistern-program PROPERTIES OUTPUT_NAME cistern)
target_include_directories(cistern-program PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
# The viewers' index files are written with the library's own encoder of HDF5.
target_link_libraries(cistern-program PRIVATE cistern-internals
  CLI11::CLI11 nlohmann_json::nlohmann_json pugixml::pugixml PkgConfig::CisternCairo)
# These run for microseconds, and optimising CLI11 and the JSON library is slow.
set_source_files_properties(main.cpp parquet/metadata.cpp PROPERTIES
  COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
if(SKBUILD)
  install(TARGETS cistern-program DESTINATION "${SKBUILD_SCRIPTS_DIR}" COMPONENT program)
else()
  install(TARGETS cistern-program)
endif()

# Arrow's prefix is searched for Arrow alone: it may hold an HDF5, an MPI and a cairo of its own.
set(CISTERN_PARQUET_ROOT "" CACHE PATH "A prefix with Apache Arrow's libparquet, 19 or newer")
foreach(found parquet_headers arrow_library parquet_library)
  unset(${found} CACHE)  # The prefix may have changed.
endforeach()
find_path(parquet_headers parquet/arrow/writer.h HINTS "${CISTERN_PARQUET_ROOT}/include")
foreach(name arrow parquet)
  find_library(${name}_library ${name}
               HINTS "${CISTERN_PARQUET_ROOT}/lib" "${CISTERN_PARQUET_ROOT}/lib64")
endforeach()
if(NOT (parquet_headers AND arrow_library AND parquet_library))
  if(CISTERN_PARQUET_ROOT)
    message(SEND_ERROR "There is no libparquet in CISTERN_PARQUET_ROOT, ${CISTERN_PARQUET_ROOT}.")
  endif()
  message(STATUS "Leaving out Parquet. For `cistern export` and `import`, install conda-forge's "
                 "libparquet and pass its prefix as -DCISTERN_PARQUET_ROOT.")
  return()
endif()

add_executable(cistern-parquet parquet/arrow_main.cpp)
target_compile_features(cistern-parquet PRIVATE cxx_std_20)
target_include_directories(cistern-parquet PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(cistern-parquet SYSTEM PRIVATE "${parquet_headers}")
# With the directory, the linker also takes the C++ runtime that Arrow was built for.
cmake_path(GET parquet_library PARENT_PATH parquet_directory)
target_link_directories(cistern-parquet PRIVATE "${parquet_directory}")
target_link_libraries(cistern-parquet PRIVATE "${parquet_library}" "${arrow_library}")
set_target_properties(cistern-parquet PROPERTIES INSTALL_RPATH "${parquet_directory}")
add_dependencies(cistern-program cistern-parquet)
install(TARGETS cistern-parquet)
