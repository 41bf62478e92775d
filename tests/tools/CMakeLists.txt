if(NOT TARGET cistern-program)
  return()
endif()

function(cistern_add_program_test name python)
  cistern_add_run(program.${name}
    COMMAND "${python}" -B "${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py"
    ENVIRONMENT CISTERN=$<TARGET_FILE:cistern-program> ${ARGN})
endfunction()

foreach(name listing reading bad_iterations diff netcdf omissions plot recover repack reuse smaller
             tune)
  cistern_add_program_test(${name} "${CISTERN_TEST_PYTHON}")
endforeach()
cistern_add_program_test(subfiles "${CISTERN_TEST_PYTHON}" JOB=$<TARGET_FILE:fault-job>)
cistern_add_program_test(xdmf "${CISTERN_TEST_PYTHON}"
  "HEAT=$<$<BOOL:${CISTERN_BUILD_EXAMPLES}>:${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/heat>")
cistern_add_program_test(grids "${CISTERN_TEST_PYTHON}")
cistern_add_program_test(vtkhdf "${CISTERN_TEST_PYTHON}"
  "EXAMPLES=$<$<BOOL:${CISTERN_BUILD_EXAMPLES}>:${CMAKE_RUNTIME_OUTPUT_DIRECTORY}>")

if(CISTERN_TEST_CONDA_PYTHON)
  cistern_add_program_test(parquet "${CISTERN_TEST_CONDA_PYTHON}")
else()
  cistern_add_program_test(parquet "${CISTERN_TEST_PYTHON}")
endif()
