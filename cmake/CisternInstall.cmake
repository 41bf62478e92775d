# Installs the libraries, their CMake packages and the pkg-config files. Nothing records the
# prefix, so an installation may be moved.

include(CMakePackageConfigHelpers)

get_target_property(cistern_type cistern TYPE)

# cistern_install_package(<name> <target> <version> <directory of headers> [<filter>...])
function(cistern_install_package name target version headers)
  set(destination "${CMAKE_INSTALL_LIBDIR}/cmake/${name}")
  set(stem "${PROJECT_BINARY_DIR}/package/${name}")
  install(TARGETS ${target} EXPORT ${name}Targets)
  install(DIRECTORY "${headers}" TYPE INCLUDE ${ARGN})
  install(EXPORT ${name}Targets NAMESPACE ${name}:: DESTINATION "${destination}")
  configure_file(cmake/${name}Config.cmake.in "${stem}Config.cmake" @ONLY)
  write_basic_package_version_file("${stem}ConfigVersion.cmake"
    VERSION ${version} COMPATIBILITY SameMajorVersion)
  install(FILES "${stem}Config.cmake" "${stem}ConfigVersion.cmake" DESTINATION "${destination}")
endfunction()

# A compiler that is itself the MPI wrapper is no hint for a program built with another one.
foreach(language C CXX Fortran)
  string(TOLOWER ${language} lower)
  if(NOT MPI_${language}_COMPILER STREQUAL CMAKE_${language}_COMPILER)
    set(cistern_mpi_${lower}_wrapper "${MPI_${language}_COMPILER}")
  endif()
endforeach()

if(CISTERN_READER_ONLY)
  set(without_mpi REGEX "include/cistern/(c|cistern\\.h|(cistern|clock|collector|history|options|repack|views)\\.hpp)$" EXCLUDE)
endif()
cistern_install_package(Cistern cistern ${PROJECT_VERSION} include/cistern ${without_mpi})
foreach(component C Fortran)
  if(TARGET Cistern::${component})
    install(EXPORT Cistern${component}Targets NAMESPACE Cistern::
            DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/Cistern")
  endif()
endforeach()
install(FILES cmake/CisternHDF5.cmake DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/Cistern")
install(FILES LICENSE TYPE DOC)

if(TARGET splash)
  set(splash_has_tools OFF)
  if(TARGET splashtools)
    set(splash_has_tools ON)
  endif()
  cistern_install_package(Splash splash 1.7.0 include/splash)
endif()

# cistern_install_pkg_config(<name> <language> <flags> <library>...)
function(cistern_install_pkg_config name language flags)
  set(pc_directory "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig")
  file(RELATIVE_PATH pc_to_prefix "${pc_directory}" "${CMAKE_INSTALL_PREFIX}")
  file(RELATIVE_PATH prefix_to_lib "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  file(RELATIVE_PATH prefix_to_include "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")

  list(TRANSFORM MPI_${language}_INCLUDE_DIRS PREPEND "-isystem" OUTPUT_VARIABLE includes)
  if(language STREQUAL Fortran)  # Modules are found through -I alone.
    list(TRANSFORM MPI_Fortran_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  endif()
  list(TRANSFORM MPI_${language}_COMPILE_DEFINITIONS PREPEND -D OUTPUT_VARIABLE definitions)
  string(JOIN " " pc_cflags ${flags} ${includes} ${definitions})

  if(cistern_type STREQUAL STATIC_LIBRARY)
    if(NOT CISTERN_READER_ONLY)
      get_target_property(toml_type tomlplusplus::tomlplusplus TYPE)
      if(NOT toml_type STREQUAL INTERFACE_LIBRARY)
        set(toml $<TARGET_FILE:tomlplusplus::tomlplusplus>)
      endif()
    endif()
    set(runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
    list(REMOVE_ITEM runtime ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})
    list(TRANSFORM runtime PREPEND -l)
    set(libs -l${name} ${ARGN} ${HDF5_C_LIBRARIES} ${CisternCodecs_LDFLAGS} ${toml} ${runtime} -pthread)
  else()
    set(libs "-Wl,-rpath,\${libdir}" -l${name})
  endif()
  string(JOIN " " pc_libs ${libs} ${MPI_${language}_LINK_FLAGS} ${MPI_${language}_LIBRARIES})

  set(pc "${PROJECT_BINARY_DIR}/package/${name}.pc")
  configure_file(cmake/cistern.pc.in "${pc}.in" @ONLY)
  file(GENERATE OUTPUT "${pc}" INPUT "${pc}.in")
  install(FILES "${pc}" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endfunction()

# The libraries behind the flags are those that a static build needs too.
cistern_install_pkg_config(cistern CXX "-std=c++20 -I\${includedir}")
if(TARGET Cistern::C)
  cistern_install_pkg_config(cistern-c C "-I\${includedir}" -lcistern)
endif()
if(TARGET Cistern::Fortran)
  cistern_install_pkg_config(cistern-fortran Fortran "-I\${includedir}/cistern/fortran"
                             -lcistern-c -lcistern)
endif()
