include(CisternFloors)
cistern_add_floor(base USES Threads::Threads PkgConfig::CisternCodecs)
cistern_add_floor(format ABOVE base USES PkgConfig::CisternCodecs)
cistern_add_floor(read ABOVE base format)
if(CISTERN_READER_ONLY)
  cistern_add_objects(absent SOURCES absent.cpp SEES base read)
  cistern_add_floor(conventions ABOVE base WITHOUT "_writing\\.cpp$")
else()
  cistern_add_floor(hdf5 ABOVE base format read USES MPI::MPI_CXX HDF5::HDF5)
  cistern_add_floor(write ABOVE base format read hdf5
    USES MPI::MPI_CXX HDF5::HDF5 tomlplusplus::tomlplusplus nlohmann_json::nlohmann_json)
  cistern_add_floor(conventions ABOVE base)
endif()

add_library(cistern ${cistern_objects})
add_library(Cistern::Cistern ALIAS cistern)
# SOVERSION is apart from the project's version. Raise it, once for each release, whenever a public
# struct or class grows or an exported function goes: programs built earlier would then misbehave.
set_target_properties(cistern PROPERTIES EXPORT_NAME Cistern SOVERSION 3 LINKER_LANGUAGE CXX)
target_compile_features(cistern PUBLIC cxx_std_20)
target_include_directories(cistern
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(cistern PRIVATE Threads::Threads PkgConfig::CisternCodecs)
if(NOT CISTERN_READER_ONLY)
  # A project without C++ has no MPI::MPI_CXX, and meets this target behind Cistern::C.
  target_link_libraries(cistern
    PUBLIC $<BUILD_INTERFACE:MPI::MPI_CXX> $<INSTALL_INTERFACE:$<TARGET_NAME_IF_EXISTS:MPI::MPI_CXX>>
    PRIVATE HDF5::HDF5 tomlplusplus::tomlplusplus)
endif()

# cistern_limit_exports(<shared library> <version script>)
function(cistern_limit_exports target script)
  target_link_options(${target} PRIVATE "LINKER:--version-script=${script}")
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${script}")
endfunction()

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
  add_library(cistern-internals STATIC ${cistern_objects})
  set_target_properties(cistern-internals PROPERTIES LINKER_LANGUAGE CXX)
  get_target_property(dependencies cistern LINK_LIBRARIES)
  target_link_libraries(cistern-internals PRIVATE ${dependencies})
  target_compile_features(cistern-internals INTERFACE cxx_std_20)
else()
  add_library(cistern-internals INTERFACE)
  target_link_libraries(cistern-internals INTERFACE cistern)
endif()
target_include_directories(cistern-internals
  INTERFACE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)

if(NOT CISTERN_READER_ONLY)
  target_link_libraries(cistern-internals INTERFACE MPI::MPI_CXX HDF5::HDF5)
  add_subdirectory(classic)
endif()
