add_executable(test-fortran main.f90 arguments.f90 checks.f90 errors.f90 histories.f90 leaks.f90
               memory.f90 meshes.f90 placements.f90 series.f90 types.f90)
target_link_libraries(test-fortran PRIVATE Cistern::Fortran)
add_executable(test-fortran-tiles tiles.f90)
target_link_libraries(test-fortran-tiles PRIVATE Cistern::Fortran)

# gfortran's runtime handles signals unasked, be it a shared library or a part of the program.
if(CMAKE_Fortran_COMPILER_ID STREQUAL GNU)
  foreach(linking shared static)
    add_executable(test-fortran-signals-${linking} signals.f90)
    set_property(TARGET test-fortran-signals-${linking} PROPERTY Fortran_MODULE_DIRECTORY ${linking})
    target_link_libraries(test-fortran-signals-${linking} PRIVATE Cistern::Fortran)
    cistern_add_run(fortran.signals-${linking} RANKS 2
                    COMMAND $<TARGET_FILE:test-fortran-signals-${linking}>)
  endforeach()
  target_link_options(test-fortran-signals-static PRIVATE -static-libgfortran)
endif()

set(judge ${CISTERN_TEST_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/judge.py $<TARGET_FILE:test-fortran>
    $<TARGET_FILE:test-fortran-tiles>)
cistern_add_run(fortran.files COMMAND ${judge} Files)
cistern_add_run(fortran.tiles COMMAND ${judge} Tiles)
cistern_add_run(fortran.stops COMMAND ${judge} Stops)
cistern_add_run(fortran.memory COMMAND $<TARGET_FILE:test-fortran> memory RANKS 1)
cistern_add_run(fortran.arguments COMMAND $<TARGET_FILE:test-fortran> arguments RANKS 1)
# What a thread's cache of malloc holds would count as in use.
cistern_add_run(fortran.leaks COMMAND $<TARGET_FILE:test-fortran> leaks RANKS 1
                ENVIRONMENT GLIBC_TUNABLES=glibc.malloc.tcache_count=0)

if(CISTERN_INSTALL AND BUILD_SHARED_LIBS)
  cistern_add_run(fortran.own-build COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/own_build ${CMAKE_COMMAND}
                  ${PROJECT_BINARY_DIR}/bindings/fortran $<TARGET_FILE_DIR:cistern-c>
                  ${MPI_Fortran_COMPILER} ${PROJECT_SOURCE_DIR}/examples/fortran/first.f90)
endif()

if(TARGET heat-fortran)
  cistern_add_run(fortran.heat COMMAND ${CISTERN_TEST_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/heat.py
                  $<TARGET_FILE:heat> $<TARGET_FILE:heat-fortran>)
endif()
