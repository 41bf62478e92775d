# Finds a parallel HDF5, or sets cistern_hdf5_problem. The installed packages use this too.

set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 1.10.5 COMPONENTS C)

set(cistern_hdf5_problem ON)
if(HDF5_FOUND AND HDF5_IS_PARALLEL)
  set(cistern_hdf5_problem OFF)
endif()
# FindHDF5 takes a parallel HDF5 for a serial one if CMake built it, as it does all since 2.0.
foreach(cistern_directory IN LISTS HDF5_INCLUDE_DIRS)
  if(HDF5_FOUND AND EXISTS "${cistern_directory}/H5pubconf.h")
    file(STRINGS "${cistern_directory}/H5pubconf.h" cistern_line REGEX "^#define H5_HAVE_PARALLEL ")
    if(cistern_line)
      set(cistern_hdf5_problem OFF)
    endif()
  endif()
endforeach()

string(CONCAT cistern_hdf5_advice
  "Cistern needs MPI and a parallel HDF5, 1.10.5 or newer; a serial HDF5 will not do. "
  "Install libhdf5-openmpi-dev (Debian, Ubuntu) or hdf5-openmpi-devel (Fedora), "
  "or point HDF5_ROOT at a build made with MPI.")
