# Tests of the Python package, with pytest. h5py judges the files.

set(pytest "${CISTERN_PYTHON}" -B -m pytest -q --color=no -p no:cacheprovider)
set(here "${CMAKE_CURRENT_SOURCE_DIR}")
set(environment "PYTHONPATH=$<TARGET_FILE_DIR:cistern-python>/.." PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
                OPENBLAS_NUM_THREADS=1)

cistern_add_run(python.reading LABELS portable ENVIRONMENT ${environment}
  COMMAND ${pytest} "${here}/test_slicing.py" "${here}/test_reading.py"
          "${here}/test_foreign.py" "${here}/test_display.py")
cistern_add_run(python.description LABELS portable RANKS 1 ENVIRONMENT ${environment}
  COMMAND ${pytest} "${here}/test_description.py")
cistern_add_run(python.xarray RANKS 1 ENVIRONMENT ${environment}
  COMMAND ${pytest} "${here}/test_xarray.py" "${here}/test_xarray_netcdf4.py")
cistern_add_run(python.xarray-current ENVIRONMENT ${environment}
  COMMAND "${here}/with_current_xarray" "${CISTERN_PYTHON}" "${here}/test_xarray.py"
          "${here}/test_xarray_netcdf4.py" "${here}/test_xarray_trees.py")
set_property(TEST python.xarray-current APPEND PROPERTY
  ENVIRONMENT "CISTERN_TEST_XARRAY_PYTHON=${CISTERN_TEST_XARRAY_PYTHON}")
cistern_add_run(python.writing LABELS portable quick RANKS 1 3 ENVIRONMENT ${environment}
  COMMAND ${pytest} "${here}/test_arrays.py" "${here}/test_writing.py" "${here}/test_errors.py"
          "${here}/test_meshes.py" "${here}/test_history.py")

if(TARGET cistern-program)
  set(program "CISTERN_TEST_PROGRAM=$<TARGET_FILE:cistern-program>")
endif()
cistern_add_run(python.neighbours LABELS portable RANKS 1 ENVIRONMENT ${environment} ${program}
  COMMAND ${pytest} "${here}/test_neighbours.py")
cistern_add_run(python.meaning LABELS portable RANKS 1 3 BOTH_ENGINES ENVIRONMENT ${environment}
  COMMAND ${pytest} "${here}/test_meaning.py")

if(TARGET example-c-checkpoint)
  list(APPEND environment "CISTERN_TEST_C_CHECKPOINT=$<TARGET_FILE:example-c-checkpoint>")
endif()
if(TARGET example-fortran-first)
  list(APPEND environment "CISTERN_TEST_FORTRAN_FIRST=$<TARGET_FILE:example-fortran-first>"
                          "CISTERN_TEST_FORTRAN_ANALYSE=$<TARGET_FILE:example-fortran-analyse>")
endif()
cistern_add_run(python.programs LABELS portable COMMAND ${pytest} "${here}/test_programs.py"
  ENVIRONMENT ${environment} "CISTERN_TEST_HEAT=$<TARGET_FILE:heat>"
              "CISTERN_TEST_PYTHON_HEAT=${PROJECT_SOURCE_DIR}/examples/python/heat.py"
              "CISTERN_TEST_PYTHON_ANALYSIS=${PROJECT_SOURCE_DIR}/examples/python/analysis.py")
set_tests_properties(python.programs PROPERTIES PROCESSORS 3)
