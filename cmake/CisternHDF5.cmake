# Finds a parallel HDF5, or sets cistern_hdf5_problem. The installed packages use this too.

set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 1.10.5 COMPONENTS C)

set(cistern_hdf5_problem ON)
if(HDF5_FOUND AND HDF5_IS_PARALLEL)
  set(cistern_hdf5_problem OFF)
endif()
string(CONCAT cistern_hdf5_advice
  "Cistern needs MPI and a parallel HDF5, 1.10.5 or newer; a serial HDF5 will not do. "
  "Install libhdf5-openmpi-dev (Debian, Ubuntu) or hdf5-openmpi-devel (Fedora), "
  "or point HDF5_ROOT at a build made with MPI.")
