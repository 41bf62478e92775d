# The package `cistern`: the modules in cistern/, and the extension `cistern._core` from src/.

set(CISTERN_PYTHON "${Python_EXECUTABLE}" CACHE INTERNAL "The Python that the package is built for")
set(site "${PROJECT_BINARY_DIR}/python")

pybind11_add_module(cistern-python MODULE NO_EXTRAS
  src/arrays.cpp src/call.cpp src/conventions_reading.cpp src/convert.cpp src/description.cpp
  src/module.cpp src/reading.cpp src/stack.cpp)
if(CISTERN_READER_ONLY)
  target_sources(cistern-python PRIVATE src/absent.cpp)
else()
  target_sources(cistern-python PRIVATE src/conventions_writing.cpp src/writing.cpp)
endif()
target_compile_options(cistern-python PRIVATE $<$<CONFIG:Release>:-O2>)  # -O3 only compiles longer.
target_link_libraries(cistern-python PRIVATE Cistern::Cistern)
# The generator expression keeps a directory for each configuration out of the path.
set_target_properties(cistern-python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "$<1:${site}/cistern>")

file(GLOB modules CONFIGURE_DEPENDS cistern/*.py cistern/*.pyi cistern/py.typed)
set(copies)
foreach(module IN LISTS modules)
  cmake_path(GET module FILENAME name)
  add_custom_command(OUTPUT "${site}/cistern/${name}" DEPENDS "${module}" VERBATIM
    COMMAND "${CMAKE_COMMAND}" -E copy "${module}" "${site}/cistern/${name}")
  list(APPEND copies "${site}/cistern/${name}")
endforeach()
add_custom_target(cistern-python-modules DEPENDS ${copies})
add_dependencies(cistern-python cistern-python-modules)

# xarray finds its engines in the metadata of distributions. A wheel has its own.
set(metadata "${site}/cistern_io-${PROJECT_VERSION}.dist-info")
if(NOT SKBUILD)
  file(CONFIGURE OUTPUT "${metadata}/METADATA" CONTENT
       "Metadata-Version: 2.1\nName: cistern-io\nVersion: ${PROJECT_VERSION}\n")
  file(CONFIGURE OUTPUT "${metadata}/entry_points.txt" CONTENT
       "[xarray.backends]\ncistern = cistern.xarray_backend:CisternBackend\n")
endif()

if(CISTERN_INSTALL)
  set(packages "lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages")
  if(SKBUILD)
    set(packages .)
  endif()
  set(CISTERN_PYTHON_INSTALL_DIR "${packages}" CACHE STRING
      "The directory for the Python package, relative to the prefix")
  set(package "${CISTERN_PYTHON_INSTALL_DIR}/cistern")

  cmake_path(ABSOLUTE_PATH package BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}" NORMALIZE
             OUTPUT_VARIABLE full_package)
  file(RELATIVE_PATH package_to_lib "${full_package}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  set_property(TARGET cistern-python APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${package_to_lib}")

  install(TARGETS cistern-python LIBRARY DESTINATION "${package}" COMPONENT python)
  install(FILES ${modules} DESTINATION "${package}" COMPONENT python)
  if(NOT SKBUILD)
    install(DIRECTORY "${metadata}" DESTINATION "${CISTERN_PYTHON_INSTALL_DIR}" COMPONENT python)
  endif()
endif()
