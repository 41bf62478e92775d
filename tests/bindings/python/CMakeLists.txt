# Tests of the Python package, with pytest. h5py judges the files.

cistern_add_pytest(python.reading LABELS portable
  FILES test_slicing.py test_reading.py test_foreign.py test_display.py)
cistern_add_pytest(python.description LABELS portable RANKS 1 FILES test_description.py)
cistern_add_pytest(python.xarray RANKS 1 FILES test_xarray.py test_xarray_netcdf4.py)
cistern_add_pytest(python.xarray-current NEEDS xarray
  PYTHON "${CMAKE_CURRENT_SOURCE_DIR}/with_current_xarray" "${CISTERN_PYTHON}"
         "${CISTERN_TEST_XARRAY_PYTHON}"
  FILES test_xarray.py test_xarray_netcdf4.py test_xarray_trees.py)
cistern_add_pytest(python.writing LABELS portable quick RANKS 1 3
  FILES test_arrays.py test_writing.py test_errors.py test_meshes.py test_history.py)

if(TARGET cistern-program)
  set(program "CISTERN_TEST_PROGRAM=$<TARGET_FILE:cistern-program>")
endif()
cistern_add_pytest(python.neighbours LABELS portable RANKS 1 FILES test_neighbours.py APART mount
  ENVIRONMENT ${program})
cistern_add_pytest(python.meaning LABELS portable RANKS 1 3 BOTH_ENGINES FILES test_meaning.py)

if(TARGET example-c-checkpoint)
  list(APPEND examples "CISTERN_TEST_C_CHECKPOINT=$<TARGET_FILE:example-c-checkpoint>")
endif()
if(TARGET example-fortran-first)
  list(APPEND examples "CISTERN_TEST_FORTRAN_FIRST=$<TARGET_FILE:example-fortran-first>"
                       "CISTERN_TEST_FORTRAN_ANALYSE=$<TARGET_FILE:example-fortran-analyse>")
endif()
cistern_add_pytest(python.programs LABELS portable FILES test_programs.py
  ENVIRONMENT ${examples} "CISTERN_TEST_HEAT=$<TARGET_FILE:heat>"
              "CISTERN_TEST_PYTHON_HEAT=${PROJECT_SOURCE_DIR}/examples/python/heat.py"
              "CISTERN_TEST_PYTHON_ANALYSIS=${PROJECT_SOURCE_DIR}/examples/python/analysis.py")
set_tests_properties(python.programs PROPERTIES PROCESSORS 3)
