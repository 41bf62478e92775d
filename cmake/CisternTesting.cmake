# Functions that build tests and run them under the MPI launcher.

set(CISTERN_TEST_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python with h5py, which judges files")
set(CISTERN_TEST_CONDA_PYTHON "" CACHE FILEPATH
    "A Python with hdf5plugin and pyarrow; tests that need it are skipped without")
set(CISTERN_TEST_OPENPMD_PYTHON "" CACHE FILEPATH
    "A Python with openPMD's API, validator and viewer; tests that need it are skipped without")
set(CISTERN_TEST_VTK_PYTHON "" CACHE FILEPATH
    "A Python with VTK 9.7 or newer; tests that need it are skipped without")
set(CISTERN_TEST_PIP_PYTHON "" CACHE FILEPATH
    "A Python of CISTERN_TEST_PYTHON's version with scikit-build-core; the test of pip is skipped without")
set(CISTERN_TEST_XARRAY_PYTHON "" CACHE FILEPATH
    "A Python of the package's version with a current xarray; its tests are skipped without")
set(CISTERN_TEST_NODE_MODULES "" CACHE PATH
    "A node_modules directory with jsfive; the test that needs it is skipped without")
set(CISTERN_TEST_DATA "${PROJECT_SOURCE_DIR}/../shared/data" CACHE PATH
    "Files that other programs wrote; tests that need them are skipped without it")

# Open MPI, of either major version, and MPICH, with more ranks than cores and possibly as root.
set(CISTERN_TEST_ENVIRONMENT
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none
  OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
  MPIR_CVAR_CH4_PROGRESS_THROTTLE=1 MPIR_CVAR_CH4_PROGRESS_THROTTLE_NO_PROGRESS_COUNT=16
  "CISTERN_TEST_PYTHON=${CISTERN_TEST_PYTHON}" "CISTERN_TEST_DATA=${CISTERN_TEST_DATA}"
  "CISTERN_TEST_CONDA_PYTHON=${CISTERN_TEST_CONDA_PYTHON}"
  "CISTERN_TEST_OPENPMD_PYTHON=${CISTERN_TEST_OPENPMD_PYTHON}"
  "CISTERN_TEST_VTK_PYTHON=${CISTERN_TEST_VTK_PYTHON}"
  "CISTERN_TEST_MPIEXEC=${MPIEXEC_EXECUTABLE}")

# Tests labelled `portable` are repeated on other MPI and HDF5 builds by scripts/stacks. CI has time
# for a part of them, labelled `quick`, which it also runs under the address sanitizer. Those
# labelled `threads` run under the thread sanitizer, and those labelled `fortran` with a second
# Fortran compiler. These targets build just what each set runs.
add_custom_target(portable-tests)
add_custom_target(quick-tests)
add_custom_target(threads-tests)
add_custom_target(fortran-tests)

# cistern_add_run(<name> COMMAND <word>... [RANKS <n>...] [BOTH_ENGINES] [TIMEOUT <seconds>]
#                 [LABELS <label>...] [ENVIRONMENT <name=value>...] [NEEDS <variable>...]
#                 [APART <part>...])
#
# One test per rank count and engine, each in a directory of its own. Without RANKS there is no
# launcher. A test is skipped if a variable that it NEEDS is empty, and counts as skipped if it skips
# any of its cases. So cases that need something optional are set APART: each part is a test
# <name>-<part>, and a case with several needs is in the last of them.
function(cistern_add_run name)
  cmake_parse_arguments(PARSE_ARGV 1 arg BOTH_ENGINES TIMEOUT
                        "COMMAND;RANKS;LABELS;ENVIRONMENT;NEEDS;APART")
  foreach(part "" ${arg_APART})
    list(REMOVE_ITEM arg_APART "${part}")
    list(JOIN arg_APART " " later)
    string(JOIN - test ${name} ${part})
    cistern_add_part(${test} CISTERN_TEST_PART=${part} "CISTERN_TEST_APART=${later}")
  endforeach()
endfunction()

# With the arguments that cistern_add_run has parsed, and more variables for the environment.
function(cistern_add_part name)
  if(NOT arg_TIMEOUT)
    set(arg_TIMEOUT 300)
  endif()
  if(NOT arg_RANKS)
    set(arg_RANKS none)
  endif()
  set(engines default)
  if(arg_BOTH_ENGINES)
    set(engines direct mpio)
  endif()
  string(REGEX MATCHALL "TARGET_FILE(_DIR)?:[^>]+" programs "${arg_COMMAND};${arg_ENVIRONMENT}")
  list(TRANSFORM programs REPLACE ".*:" "")
  foreach(label IN LISTS arg_LABELS)
    if(TARGET ${label}-tests)
      add_dependencies(${label}-tests cistern ${programs})
    endif()
  endforeach()

  foreach(ranks IN LISTS arg_RANKS)
    foreach(engine IN LISTS engines)
      set(test ${name})
      set(launcher)
      set(processors 1)
      set(environment ${CISTERN_TEST_ENVIRONMENT} ${arg_ENVIRONMENT} ${ARGN})
      if(NOT ranks STREQUAL none)
        string(APPEND test .np${ranks})
        set(launcher ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS})
        set(processors ${ranks})
      endif()
      if(arg_BOTH_ENGINES)
        string(APPEND test .${engine})
        list(APPEND environment "CISTERN_OPTIONS=engine='${engine}'" CISTERN_TEST_ENGINE=${engine})
      endif()
      set(directory "${PROJECT_BINARY_DIR}/runs/${test}")
      # Open MPI's launchers share a directory, which one may delete just as another is starting.
      set(scratch "${PROJECT_BINARY_DIR}/launchers/${test}")
      list(APPEND environment "OMPI_MCA_orte_tmpdir_base=${scratch}"
           "PRTE_MCA_prte_tmpdir_base=${scratch}")
      file(MAKE_DIRECTORY "${directory}" "${scratch}")
      set(command ${launcher} ${arg_COMMAND})
      foreach(variable IN LISTS arg_NEEDS)
        if(NOT ${variable})
          set(command sh -c "echo 'skipped: ${variable} is not set' && exit 77")
        endif()
      endforeach()
      add_test(NAME ${test} COMMAND ${command} WORKING_DIRECTORY "${directory}")
      set_tests_properties(${test} PROPERTIES
        ENVIRONMENT "${environment}" LABELS "${arg_LABELS}" PROCESSORS ${processors}
        SKIP_RETURN_CODE 77 TIMEOUT ${arg_TIMEOUT})
    endforeach()
  endforeach()
endfunction()

# cistern_add_test(<name> SOURCES <file>... [LIBRARIES <target>...] [<as for cistern_add_run>...])
#
# Builds the Boost.Test program test-<name>. With RANKS its main starts MPI.
function(cistern_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg BOTH_ENGINES TIMEOUT
                        "SOURCES;LIBRARIES;RANKS;LABELS;ENVIRONMENT;APART")
  add_executable(test-${name} ${arg_SOURCES})
  target_link_libraries(test-${name} PRIVATE cistern-test-support ${arg_LIBRARIES})
  list(LENGTH arg_SOURCES sources)
  if(sources GREATER 2)
    cistern_precompile(test-${name} <boost/test/unit_test.hpp>)
  endif()
  set(options LABELS ${arg_LABELS} ENVIRONMENT ${arg_ENVIRONMENT} TIMEOUT ${arg_TIMEOUT}
              APART ${arg_APART})
  if(arg_BOTH_ENGINES)
    list(APPEND options BOTH_ENGINES)
  endif()
  if(arg_RANKS)
    target_link_libraries(test-${name} PRIVATE cistern-test-mpi-main)
    list(APPEND options RANKS ${arg_RANKS})
  else()
    target_link_libraries(test-${name} PRIVATE cistern-test-main)
  endif()
  cistern_add_run(${name} COMMAND $<TARGET_FILE:test-${name}> ${options})
endfunction()

# cistern_add_pytest(<name> FILES <file>... [PYTHON <word>...] [<as for cistern_add_run>...])
#
# Runs pytest with the build's Python package.
function(cistern_add_pytest name)
  cmake_parse_arguments(PARSE_ARGV 1 arg BOTH_ENGINES ""
                        "FILES;PYTHON;RANKS;LABELS;ENVIRONMENT;NEEDS;APART")
  if(NOT arg_PYTHON)
    set(arg_PYTHON "${CISTERN_PYTHON}")
  endif()
  if(arg_BOTH_ENGINES)
    set(both_engines BOTH_ENGINES)
  endif()
  list(TRANSFORM arg_FILES PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
  cistern_add_run(${name} ${both_engines}
    COMMAND ${arg_PYTHON} -B -m pytest -q --color=no -p no:cacheprovider -p parts ${arg_FILES}
    ENVIRONMENT "PYTHONPATH=$<TARGET_FILE_DIR:cistern-python>/..:${PROJECT_SOURCE_DIR}/tests/support"
                PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 OPENBLAS_NUM_THREADS=1 ${arg_ENVIRONMENT}
    RANKS ${arg_RANKS} LABELS ${arg_LABELS} NEEDS ${arg_NEEDS} APART ${arg_APART})
endfunction()
