add_library(cistern)
add_library(Cistern::Cistern ALIAS cistern)
# SOVERSION is apart from the project's version. Raise it, once for each release, whenever a public
# struct or class grows or an exported function goes: programs built earlier would then misbehave.
set_target_properties(cistern PROPERTIES EXPORT_NAME Cistern SOVERSION 2)
target_compile_features(cistern PUBLIC cxx_std_20)
target_compile_options(cistern PRIVATE -fno-semantic-interposition)
cistern_precompile(cistern)
target_include_directories(cistern
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
# A project without C++ has no MPI::MPI_CXX, and meets this target behind Cistern::C.
target_link_libraries(cistern
  PUBLIC $<BUILD_INTERFACE:MPI::MPI_CXX> $<INSTALL_INTERFACE:$<TARGET_NAME_IF_EXISTS:MPI::MPI_CXX>>
  PRIVATE HDF5::HDF5 Threads::Threads PkgConfig::CisternCodecs tomlplusplus::tomlplusplus
          $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

# cistern_limit_exports(<shared library> <version script>)
function(cistern_limit_exports target script)
  target_link_options(${target} PRIVATE "LINKER:--version-script=${script}")
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${script}")
endfunction()

# Each depends only on those before it.
foreach(module core sys layout codec format journal config comm h5 series reader precision plan
               routing transport repack engine collector conventions mesh clock classic)
  add_subdirectory(${module})
  get_target_property(sources cistern SOURCES)
  list(FILTER sources INCLUDE REGEX "/src/${module}/([a-z]+/)?[^/]+$")
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${module})
endforeach()
set_target_properties(cistern PROPERTIES UNITY_BUILD_MODE GROUP)

# cistern-internals is the whole library with the headers of this directory, for libSplash, the
# programs and the tests. It takes the place of `cistern`: each links only one of the two.
if(BUILD_SHARED_LIBS)
  set(script "${CMAKE_CURRENT_BINARY_DIR}/cistern.map")
  set(generator "${PROJECT_SOURCE_DIR}/cmake/CisternExports.cmake")
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/include/cistern/*.hpp")
  add_custom_command(OUTPUT "${script}" DEPENDS "${generator}" ${headers} VERBATIM
    COMMAND "${CMAKE_COMMAND}" "-DHEADERS=${PROJECT_SOURCE_DIR}/include/cistern"
            "-DOUTPUT=${script}" -P "${generator}")
  target_sources(cistern PRIVATE "${script}")
  cistern_limit_exports(cistern "${script}")

  # An archive of the same object files, so nothing is compiled twice.
  add_library(cistern-internals STATIC $<TARGET_OBJECTS:cistern>)
  set_target_properties(cistern-internals PROPERTIES LINKER_LANGUAGE CXX)
  get_target_property(dependencies cistern LINK_LIBRARIES)
  target_link_libraries(cistern-internals PUBLIC MPI::MPI_CXX PRIVATE ${dependencies})
  target_compile_features(cistern-internals INTERFACE cxx_std_20)
else()
  add_library(cistern-internals INTERFACE)
  target_link_libraries(cistern-internals INTERFACE cistern)
endif()
target_include_directories(cistern-internals
  INTERFACE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(cistern-internals INTERFACE HDF5::HDF5)
