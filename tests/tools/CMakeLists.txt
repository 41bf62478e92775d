if(NOT TARGET cistern-program)
  return()
endif()

set(python "${CISTERN_TEST_PYTHON}")
function(cistern_add_program_test name)
  cistern_add_run(program.${name} ${ARGN}
    COMMAND "${python}" -B "${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py"
    ENVIRONMENT CISTERN=$<TARGET_FILE:cistern-program> "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support")
endfunction()

foreach(name bad_iterations diff netcdf omissions plot recover reuse tune)
  cistern_add_program_test(${name})
endforeach()
foreach(name listing reading repack smaller)
  cistern_add_program_test(${name} APART data)
endforeach()
cistern_add_program_test(subfiles ENVIRONMENT JOB=$<TARGET_FILE:fault-job>)
cistern_add_program_test(xdmf APART paraview data
  ENVIRONMENT "HEAT=$<$<BOOL:${CISTERN_BUILD_EXAMPLES}>:${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/heat>")
cistern_add_program_test(grids APART paraview vtk)
cistern_add_program_test(vtkhdf APART paraview vtk
  ENVIRONMENT "EXAMPLES=$<$<BOOL:${CISTERN_BUILD_EXAMPLES}>:${CMAKE_RUNTIME_OUTPUT_DIRECTORY}>")
if(CISTERN_TEST_CONDA_PYTHON)
  set(python "${CISTERN_TEST_CONDA_PYTHON}")
endif()
cistern_add_program_test(parquet APART conda)
