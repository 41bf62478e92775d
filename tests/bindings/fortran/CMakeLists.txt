set(labels fortran portable)

add_executable(test-fortran main.f90 arguments.f90 checks.f90 errors.f90 histories.f90 leaks.f90
               memory.f90 meshes.f90 placements.f90 series.f90 types.f90)
target_link_libraries(test-fortran PRIVATE cistern-fortran-program)
add_executable(test-fortran-tiles tiles.f90)
target_link_libraries(test-fortran-tiles PRIVATE cistern-fortran-program)

# gfortran's runtime handles signals unasked, be it a shared library or a part of the program.
if(CMAKE_Fortran_COMPILER_ID STREQUAL GNU)
  foreach(linking shared static)
    add_executable(test-fortran-signals-${linking} signals.f90)
    set_property(TARGET test-fortran-signals-${linking} PROPERTY Fortran_MODULE_DIRECTORY ${linking})
    target_link_libraries(test-fortran-signals-${linking} PRIVATE cistern-fortran-program)
    cistern_add_run(fortran.signals-${linking} LABELS ${labels} RANKS 2
                    COMMAND $<TARGET_FILE:test-fortran-signals-${linking}>)
  endforeach()
  target_link_options(test-fortran-signals-static PRIVATE -static-libgfortran)
endif()

set(judge ${CISTERN_TEST_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/judge.py $<TARGET_FILE:test-fortran>
    $<TARGET_FILE:test-fortran-tiles>)
cistern_add_run(fortran.files LABELS ${labels} quick COMMAND ${judge} Files)
cistern_add_run(fortran.tiles LABELS ${labels} COMMAND ${judge} Tiles)
cistern_add_run(fortran.stops LABELS ${labels} COMMAND ${judge} Stops)
cistern_add_run(fortran.memory LABELS ${labels} COMMAND $<TARGET_FILE:test-fortran> memory RANKS 1)
cistern_add_run(fortran.arguments LABELS ${labels} quick
                COMMAND $<TARGET_FILE:test-fortran> arguments RANKS 1)
# What a thread's cache of malloc holds would count as in use.
cistern_add_run(fortran.leaks LABELS ${labels} COMMAND $<TARGET_FILE:test-fortran> leaks RANKS 1
                ENVIRONMENT GLIBC_TUNABLES=glibc.malloc.tcache_count=0)

if(CISTERN_INSTALL AND BUILD_SHARED_LIBS)
  set(arguments ${PROJECT_SOURCE_DIR}/examples/fortran/first.f90)
  if(TARGET cistern-mpi-modules)
    list(PREPEND arguments -I${PROJECT_BINARY_DIR}/bindings/fortran/mpi)
    list(APPEND arguments $<TARGET_FILE:cistern-mpi-modules>)
  endif()
  # MPI's wrapper may not record where its libraries are, and may be for another compiler.
  cmake_path(GET MPI_Fortran_COMPILER PARENT_PATH programs)
  set(environment LDFLAGS=-Wl,-rpath,${programs}/../lib)
  if(NOT MPI_Fortran_COMPILER STREQUAL CMAKE_Fortran_COMPILER)
    list(APPEND environment OMPI_FC=${CMAKE_Fortran_COMPILER} MPICH_FC=${CMAKE_Fortran_COMPILER})
  endif()
  cistern_add_run(fortran.own-build LABELS ${labels}
                  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/own_build ${CMAKE_COMMAND}
                  ${PROJECT_BINARY_DIR}/bindings/fortran $<TARGET_FILE_DIR:cistern-c>
                  ${MPI_Fortran_COMPILER} ${arguments} ENVIRONMENT ${environment})
endif()

if(TARGET heat-fortran)
  cistern_add_run(fortran.heat LABELS ${labels}
                  COMMAND ${CISTERN_TEST_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/heat.py
                  $<TARGET_FILE:heat> $<TARGET_FILE:heat-fortran>)
endif()
