# `cpack` in the build directory makes a tarball and, where there is dpkg, a Debian package.

set(CPACK_PACKAGE_NAME cistern)
set(CPACK_PACKAGE_CONTACT "The Cistern authors")
set(CPACK_PACKAGE_VENDOR "The Cistern authors")
set(CPACK_PACKAGE_DESCRIPTION
    "Writes the fields, particles and attributes of an MPI simulation into one
plain HDF5 file per iteration, and reads them back on any number of ranks.")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_STRIP_FILES ON)

set(CPACK_GENERATOR TGZ)
find_program(CISTERN_DPKG_SHLIBDEPS dpkg-shlibdeps)
if(CISTERN_DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
if(NOT CISTERN_READER_ONLY)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libhdf5-openmpi-dev")
endif()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "fonts-dejavu-core, hdf5-tools, python3, python3-mpi4py, python3-numpy")
if(TARGET cistern-python)
  configure_file(cmake/CisternDebianPython.cmake.in CisternDebianPython.cmake @ONLY)
  set(CPACK_PRE_BUILD_SCRIPTS "${PROJECT_BINARY_DIR}/CisternDebianPython.cmake")
endif()

include(CPack)
