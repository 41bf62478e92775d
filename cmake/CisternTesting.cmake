# Functions that build tests and run them under the MPI launcher.

set(CISTERN_TEST_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python with h5py, which judges files")

# cistern_optional_need(<need> <is present> <remedy>)
#
# The tests that lack a need are not registered. One test, needs.<need>, is skipped in their place.
function(cistern_optional_need need is_present remedy)
  if(NOT is_present)
    set_property(GLOBAL APPEND PROPERTY cistern_lacking ${need})
    add_test(NAME needs.${need} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${remedy}")
    set_tests_properties(needs.${need} PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
  endif()
endfunction()

# A need that the user names in CISTERN_TEST_<variable>.
function(cistern_named_need need variable what)
  set(CISTERN_TEST_${variable} "" CACHE PATH "For some tests, ${what}")
  cistern_optional_need(${need} "${CISTERN_TEST_${variable}}" "set CISTERN_TEST_${variable} to ${what}")
endfunction()

cistern_named_need(conda CONDA_PYTHON "a Python with hdf5plugin and pyarrow")
cistern_named_need(openpmd OPENPMD_PYTHON "a Python with openPMD's API, validator and viewer")
cistern_named_need(vtk VTK_PYTHON "a Python with VTK 9.7 or newer")
cistern_named_need(pip PIP_PYTHON "a Python of the package's version with scikit-build-core")
cistern_named_need(xarray XARRAY_PYTHON "a Python of the package's version with a current xarray")
cistern_named_need(jsfive NODE_MODULES "a node_modules directory with jsfive")

set(CISTERN_TEST_DATA "${PROJECT_SOURCE_DIR}/../shared/data" CACHE PATH
    "For some tests, files that other programs wrote")
file(GLOB cistern_test_data "${CISTERN_TEST_DATA}/libsplash")
cistern_optional_need(data "${cistern_test_data}" "CISTERN_TEST_DATA lacks other programs' files")

execute_process(COMMAND "${CISTERN_TEST_PYTHON}" -c "import paraview; print(1)"
                OUTPUT_VARIABLE cistern_has_paraview OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
cistern_optional_need(paraview "${cistern_has_paraview}" "install python3-paraview")

option(CISTERN_TEST_EMBEDDING "Also test Cistern as a part of a project, which builds it again" OFF)
cistern_optional_need(embedding ${CISTERN_TEST_EMBEDDING} "set CISTERN_TEST_EMBEDDING to ON")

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
#                 [LABELS <label>...] [ENVIRONMENT <name=value>...] [NEEDS <need>...]
#                 [APART <need>...])
#
# One test per rank count and engine, each in a directory of its own. Without RANKS there is no
# launcher. The cases that need something optional are set APART, in a test <name>-<need>. One with
# several needs is in the last of these. A test that skips a case exits with 77, and counts as skipped.
function(cistern_add_run name)
  cmake_parse_arguments(PARSE_ARGV 1 arg BOTH_ENGINES TIMEOUT
                        "COMMAND;RANKS;LABELS;ENVIRONMENT;NEEDS;APART")
  get_property(lacking GLOBAL PROPERTY cistern_lacking)
  foreach(part "" ${arg_APART})
    list(REMOVE_ITEM arg_APART "${part}")
    list(JOIN arg_APART " " later)
    string(JOIN - test ${name} ${part})
    set(needs ${arg_NEEDS} ${part})
    set(met ${needs})
    list(REMOVE_ITEM met "" ${lacking})
    if("${met}" STREQUAL "${needs}")
      cistern_add_part(${test} CISTERN_TEST_PART=${part} "CISTERN_TEST_APART=${later}")
    endif()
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
      add_test(NAME ${test} COMMAND ${launcher} ${arg_COMMAND} WORKING_DIRECTORY "${directory}")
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
                        "SOURCES;LIBRARIES;RANKS;LABELS;ENVIRONMENT;NEEDS;APART")
  add_executable(test-${name} ${arg_SOURCES})
  target_link_libraries(test-${name} PRIVATE cistern-test-support ${arg_LIBRARIES})
  list(LENGTH arg_SOURCES sources)
  if(sources GREATER 2)
    cistern_precompile(test-${name} <boost/test/unit_test.hpp>)
  endif()
  set(options LABELS ${arg_LABELS} ENVIRONMENT ${arg_ENVIRONMENT} TIMEOUT ${arg_TIMEOUT}
              NEEDS ${arg_NEEDS} APART ${arg_APART})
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
