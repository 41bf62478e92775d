find_package(MPI REQUIRED COMPONENTS Fortran)

# Each module comes after those that it uses, as the installed Makefile needs.
set(modules c/base.f90 c/block.f90 c/collector.f90 c/history.f90 c/meshes.f90 c/openpmd.f90
    c/reader.f90 c/writer.f90 text.f90 formatting.f90 shapes.f90 errors.f90 warnings.f90 release.f90
    lists.f90 arrays.f90 integers.f90 borrowing.f90 blocks.f90 data.f90 dataset_options.f90
    histories.f90 queueing.f90 writing.f90 inquiry.f90 reading.f90 restoring.f90 statistics.f90
    collecting.f90 timing.f90 listing.f90 mesh_writing.f90 mesh_reading.f90 amr_writing.f90
    amr_reading.f90 openpmd_meshes.f90 openpmd_species.f90 openpmd_reading.f90 cistern.f90)

# The C compiler may have a header of this name too, with another layout.
get_filename_component(compiler_directory "${CMAKE_Fortran_COMPILER}" DIRECTORY)
find_file(CISTERN_DESCRIPTOR_HEADER ISO_Fortran_binding.h
          PATHS ${CMAKE_Fortran_IMPLICIT_INCLUDE_DIRECTORIES} "${compiler_directory}/../include"
          PATH_SUFFIXES flang NO_DEFAULT_PATH REQUIRED
          DOC "The ISO_Fortran_binding.h of the Fortran compiler")

add_library(cistern-fortran ${modules} descriptor.c)
add_library(Cistern::Fortran ALIAS cistern-fortran)
set(module_directory "${CMAKE_CURRENT_BINARY_DIR}/modules")
set(installed_modules "${CMAKE_INSTALL_INCLUDEDIR}/cistern/fortran")
set_target_properties(cistern-fortran PROPERTIES
  EXPORT_NAME Fortran SOVERSION 1 Fortran_MODULE_DIRECTORY "${module_directory}")
set_source_files_properties(descriptor.c PROPERTIES
  COMPILE_DEFINITIONS "CISTERN_DESCRIPTOR_HEADER=\"${CISTERN_DESCRIPTOR_HEADER}\"")
target_include_directories(cistern-fortran
  PUBLIC $<BUILD_INTERFACE:${module_directory}> $<INSTALL_INTERFACE:${installed_modules}>)
target_link_libraries(cistern-fortran PUBLIC MPI::MPI_Fortran PRIVATE Cistern::C)

# What a program that is built by another compiler needs: the sources, and a Makefile for them.
file(RELATIVE_PATH sources_to_libraries
     "${CMAKE_INSTALL_FULL_DATADIR}/cistern/fortran" "${CMAKE_INSTALL_FULL_LIBDIR}")
list(JOIN modules " " module_list)
configure_file(Makefile.in Makefile.installed @ONLY)

if(CISTERN_INSTALL)
  set(installed_sources "${CMAKE_INSTALL_DATADIR}/cistern/fortran")
  install(TARGETS cistern-fortran EXPORT CisternFortranTargets)
  install(DIRECTORY "${module_directory}/" DESTINATION "${installed_modules}"
          FILES_MATCHING PATTERN "*.mod")
  install(DIRECTORY ./ DESTINATION "${installed_sources}"
          FILES_MATCHING REGEX "\\.(f90|inc|c)$")
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/Makefile.installed" RENAME Makefile
          DESTINATION "${installed_sources}")
endif()
