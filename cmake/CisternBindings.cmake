# Decides which bindings are built: those that are asked for, and whose tools are found.
# Sets cistern_bindings to their directories' names.

set(cistern_bindings)

if(CISTERN_BUILD_FORTRAN)
  include(CheckLanguage)
  check_language(Fortran)
  if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
    set(CMAKE_Fortran_PREPROCESS OFF)  # No source needs it, and flang's doubles backslashes.
    find_package(MPI QUIET COMPONENTS C CXX Fortran)
    # gfortran 11 compiles the module, but loses the type of an array that is passed on.
    if(NOT CMAKE_Fortran_COMPILER_ID STREQUAL "GNU" OR
       CMAKE_Fortran_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
      set(cistern_fortran_fits ON)
    endif()
  endif()
  if(MPI_Fortran_FOUND OR MPI_Fortran_LIBRARIES)
    set(cistern_mpi_has_fortran ON)
  endif()
  cistern_optional_part(cistern_has_fortran "the Fortran module" CISTERN_BUILD_FORTRAN
                        cistern_fortran_fits "gfortran (12 or newer)"
                        cistern_mpi_has_fortran libopenmpi-dev)
endif()
if(cistern_has_fortran AND NOT MPI_Fortran_HAVE_F08_MODULE)
  set(header "Its mpif.h works.")
  if(NOT MPI_Fortran_HAVE_F77_HEADER)
    set(header "Its mpif.h does not work either.")
  endif()
  message(WARNING "${CMAKE_Fortran_COMPILER} cannot read the module mpi_f08 of this MPI, as happens "
    "if another compiler built it. ${header} Cistern's module needs neither, and is built. For your "
    "own `use mpi_f08`, build MPI with this compiler, and name its wrapper in MPI_Fortran_COMPILER.")
endif()
if(CISTERN_BUILD_C OR cistern_has_fortran)
  list(APPEND cistern_bindings c)
endif()
if(cistern_has_fortran)
  list(APPEND cistern_bindings fortran)
endif()

if(CISTERN_BUILD_PYTHON)
  find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
  if(Python_FOUND)
    find_package(pybind11 2.10 QUIET CONFIG)
  endif()
  cistern_optional_part(cistern_has_python "the Python package" CISTERN_BUILD_PYTHON
                        Python_FOUND python3-dev pybind11_FOUND pybind11-dev)
endif()
if(cistern_has_python)
  list(APPEND cistern_bindings python)
endif()
