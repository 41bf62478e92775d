add_library(cistern-decode-dump STATIC dump.cpp lookups.cpp stored_elements.cpp)
target_link_libraries(cistern-decode-dump PUBLIC cistern-test-support)
add_executable(decode-dump dump_main.cpp)
target_link_libraries(decode-dump PRIVATE cistern-decode-dump)

cistern_add_test(decode
  SOURCES damage_test.cpp round_trip_test.cpp structures_test.cpp ../random_model.cpp ../sample.cpp
  LIBRARIES cistern-decode-dump Threads::Threads
  LABELS quick APART data
  ENVIRONMENT "CISTERN_TEST_GENERATE=${CMAKE_CURRENT_SOURCE_DIR}/generate.py")
cistern_add_run(decode.threads
  COMMAND $<TARGET_FILE:test-decode> --run_test=round_trip/threads_share_one_file LABELS threads)

# Each Python has another libhdf5, which writes the files and judges the decoder.
function(add_comparisons name python)
  set(compare COMMAND "${python}" -B ${CMAKE_CURRENT_SOURCE_DIR}/compare.py $<TARGET_FILE:decode-dump>)
  cistern_add_run(decode.generated.${name} ${compare} generated NEEDS ${ARGN})
  cistern_add_run(decode.data.${name} ${compare} data NEEDS data ${ARGN})
endfunction()
add_comparisons(python "${CISTERN_TEST_PYTHON}")
add_comparisons(conda_python "${CISTERN_TEST_CONDA_PYTHON}" conda)
add_comparisons(openpmd_python "${CISTERN_TEST_OPENPMD_PYTHON}" openpmd)
