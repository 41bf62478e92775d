# Finds what the library is built on.

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS C CXX)
find_package(Threads REQUIRED)

set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 1.10.5 COMPONENTS C)
if(NOT HDF5_FOUND OR NOT HDF5_IS_PARALLEL)
  message(FATAL_ERROR
    "Cistern needs a parallel HDF5, 1.10.5 or newer, and found none or a serial one. "
    "Install libhdf5-openmpi-dev (Debian, Ubuntu) or hdf5-openmpi-devel (Fedora), "
    "or point HDF5_ROOT at a build made with MPI.")
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(CisternCodecs REQUIRED IMPORTED_TARGET libisal libdeflate libzstd liblz4)
find_package(nlohmann_json 3 REQUIRED)
find_package(tomlplusplus 3 REQUIRED)
