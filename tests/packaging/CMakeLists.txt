# Each public header compiles alone. These files and put_misuse.cpp are tested by being built.
file(GLOB headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/include"
     "${PROJECT_SOURCE_DIR}/include/cistern/*.hpp")
# These two need a library that is their user's choice.
list(REMOVE_ITEM headers cistern/cpp_int.hpp cistern/gmp.hpp)
add_library(cistern-header-checks OBJECT put_misuse.cpp)
set_target_properties(cistern-header-checks PROPERTIES UNITY_BUILD OFF)
target_link_libraries(cistern-header-checks PRIVATE Cistern::Cistern)
target_compile_options(cistern-header-checks PRIVATE -O0 -Wpedantic)
foreach(header IN LISTS headers)
  file(CONFIGURE OUTPUT ${header}.cpp CONTENT "#include <${header}>\n")
  target_sources(cistern-header-checks PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${header}.cpp")
endforeach()

if(BUILD_SHARED_LIBS)
  list(TRANSFORM MPI_CXX_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE mpi_flags)
  list(TRANSFORM HDF5_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE hdf5_flags)
  cistern_add_run(packaging.exports
    COMMAND ${CISTERN_TEST_PYTHON} "${CMAKE_CURRENT_SOURCE_DIR}/exports.py"
            "${PROJECT_SOURCE_DIR}/include" $<TARGET_FILE:cistern-internals>
            $<TARGET_FILE:cistern> $<TARGET_FILE:splash>
            ${CMAKE_CXX_COMPILER} ${mpi_flags} ${hdf5_flags})
endif()

set(checks embedded pip serial-hdf5 bare)
if(CISTERN_INSTALL AND BUILD_SHARED_LIBS AND TARGET cistern-program)
  list(APPEND checks installed packages)
endif()
set(needs_of_embedded embedding)
set(needs_of_pip pip)
foreach(check IN LISTS checks)
  cistern_add_run(packaging.${check} TIMEOUT 1200 LABELS packaging NEEDS ${needs_of_${check}}
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check" ${check}
            "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}"
    ENVIRONMENT "CC=${CMAKE_C_COMPILER}" "CXX=${CMAKE_CXX_COMPILER}"
                "CISTERN_TEST_PIP_PYTHON=${CISTERN_TEST_PIP_PYTHON}")
  if(needs_of_${check} AND TEST packaging.${check})  # These build Cistern again.
    set_tests_properties(packaging.${check} PROPERTIES PROCESSORS 2)
  endif()
endforeach()
