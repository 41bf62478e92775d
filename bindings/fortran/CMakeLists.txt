# Each module comes after those that it uses, as the installed Makefile needs.
set(modules c/base.f90 c/block.f90 c/collector.f90 c/history.f90 c/meshes.f90 c/openpmd.f90
    c/reader.f90 c/writer.f90 text.f90 formatting.f90 shapes.f90 mpi.f90 errors.f90 warnings.f90
    release.f90 lists.f90 arrays.f90 integers.f90 borrowing.f90 blocks.f90 data.f90
    dataset_options.f90 histories.f90 queueing.f90 writing.f90 inquiry.f90 reading.f90 restoring.f90
    statistics.f90 collecting.f90 timing.f90 listing.f90 mesh_writing.f90 mesh_reading.f90
    amr_writing.f90 amr_reading.f90 openpmd_meshes.f90 openpmd_species.f90 openpmd_reading.f90
    cistern.f90)

set(CISTERN_DESCRIPTOR_HEADER "" CACHE FILEPATH
    "The ISO_Fortran_binding.h of the Fortran compiler, if the build cannot find it")
set(header "${CISTERN_DESCRIPTOR_HEADER}")
if(NOT header)
  execute_process(COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/descriptor_header" "${CMAKE_Fortran_COMPILER}"
                  OUTPUT_VARIABLE header OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
if(NOT header)
  message(FATAL_ERROR "Name the Fortran compiler's own ISO_Fortran_binding.h with "
                      "-DCISTERN_DESCRIPTOR_HEADER=PATH, or pass -DCISTERN_BUILD_FORTRAN=OFF.")
endif()

add_library(cistern-fortran ${modules} descriptor.c mpi_calls.c)
add_library(Cistern::Fortran ALIAS cistern-fortran)
set(module_directory "${CMAKE_CURRENT_BINARY_DIR}/modules")
set(installed_modules "${CMAKE_INSTALL_INCLUDEDIR}/cistern/fortran")
set_target_properties(cistern-fortran PROPERTIES
  EXPORT_NAME Fortran SOVERSION 1 Fortran_MODULE_DIRECTORY "${module_directory}")
set_source_files_properties(descriptor.c PROPERTIES
  COMPILE_DEFINITIONS "CISTERN_DESCRIPTOR_HEADER=\"${header}\"")
target_include_directories(cistern-fortran
  PUBLIC $<BUILD_INTERFACE:${module_directory}> $<INSTALL_INTERFACE:${installed_modules}>)
target_link_libraries(cistern-fortran PUBLIC MPI::MPI_Fortran PRIVATE Cistern::C)

# What the project's own programs link, all of which use MPI's modules.
add_library(cistern-fortran-program INTERFACE)
if(NOT MPI_Fortran_HAVE_F08_MODULE)
  # Open MPI's mpif.h includes interfaces for kinds of numbers that this compiler may lack.
  find_file(CISTERN_MPIF_HEADER mpif.h REQUIRED
            HINTS ${MPI_Fortran_INCLUDE_DIRS} ${CMAKE_Fortran_IMPLICIT_INCLUDE_DIRECTORIES})
  file(READ "${CISTERN_MPIF_HEADER}" text)
  string(REPLACE "include 'mpif-sizeof.h'" "" text "${text}")
  file(GENERATE OUTPUT mpi/mpif.h CONTENT "${text}")
  add_library(cistern-mpi-modules STATIC EXCLUDE_FROM_ALL
              "${PROJECT_SOURCE_DIR}/tests/support/mpi_modules.f90")
  set_target_properties(cistern-mpi-modules PROPERTIES Fortran_MODULE_DIRECTORY mpi)
  target_include_directories(cistern-mpi-modules PUBLIC "${CMAKE_CURRENT_BINARY_DIR}/mpi")
  target_compile_options(cistern-mpi-modules PRIVATE -w $<$<Fortran_COMPILER_ID:GNU>:-std=legacy>)
  target_link_libraries(cistern-mpi-modules PUBLIC MPI::MPI_Fortran)
  target_link_libraries(cistern-fortran-program INTERFACE cistern-mpi-modules)
endif()
target_link_libraries(cistern-fortran-program INTERFACE cistern-fortran)

# What a program that is built by another compiler needs: the sources, and a Makefile for them.
file(RELATIVE_PATH sources_to_libraries
     "${CMAKE_INSTALL_FULL_DATADIR}/cistern/fortran" "${CMAKE_INSTALL_FULL_LIBDIR}")
list(JOIN modules " " module_list)
if(MPI_C_INCLUDE_DIRS)
  string(JOIN " -I" mpi_compiler "$(CC)" ${MPI_C_INCLUDE_DIRS})
else()  # The compiler is MPI's wrapper.
  set(mpi_compiler "${CMAKE_C_COMPILER}")
endif()
configure_file(Makefile.in Makefile.installed @ONLY)

if(CISTERN_INSTALL)
  set(installed_sources "${CMAKE_INSTALL_DATADIR}/cistern/fortran")
  install(TARGETS cistern-fortran EXPORT CisternFortranTargets)
  install(DIRECTORY "${module_directory}/" DESTINATION "${installed_modules}"
          FILES_MATCHING PATTERN "*.mod")
  install(DIRECTORY ./ DESTINATION "${installed_sources}"
          FILES_MATCHING REGEX "\\.(f90|inc|c)$")
  install(PROGRAMS descriptor_header DESTINATION "${installed_sources}")
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/Makefile.installed" RENAME Makefile
          DESTINATION "${installed_sources}")
endif()
