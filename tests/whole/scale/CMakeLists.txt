add_executable(test-scale changes_test.cpp choices.cpp model.cpp program.cpp programs_test.cpp
                          sizes_test.cpp small_cache.cpp)
target_link_libraries(test-scale PRIVATE cistern-test-harness cistern-test-mpi-main ${CMAKE_DL_LIBS})
target_compile_definitions(test-scale PRIVATE PROGRAMS_JUDGE="${CMAKE_CURRENT_SOURCE_DIR}/judge.py")
cistern_precompile(test-scale <boost/test/unit_test.hpp>)
# Unlike the tests' other code, these touch every element.
set_source_files_properties(choices.cpp model.cpp
  PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)

set(scale COMMAND $<TARGET_FILE:test-scale>)
cistern_add_run(scale ${scale} --run_test=*sizes RANKS 2 BOTH_ENGINES TIMEOUT 900)

# The timeouts allow for the soak, which runs a hundred times as many programs.
cistern_add_run(random-programs ${scale} --run_test=programs/every_builder_* RANKS 1 3 TIMEOUT 14400)
cistern_add_run(random-programs ${scale} --run_test=programs/every_builder_* RANKS 2 TIMEOUT 14400
  LABELS portable)
cistern_add_run(random-programs-nodes ${scale} --run_test=programs/every_builder_* RANKS 4 TIMEOUT 14400
  ENVIRONMENT CISTERN_TEST_MANY_NODES=2 "CISTERN_OPTIONS={\"stripe_bytes\": 256, \"writers_per_node\": 1}")
cistern_add_run(random-programs-lustre RANKS 4 TIMEOUT 14400
  COMMAND env LD_PRELOAD=$<TARGET_FILE:fault-shim> $<TARGET_FILE:test-scale> --run_test=programs/direct_alone_*
  ENVIRONMENT CISTERN_TEST_MANY_NODES=1 FAULTS_LUSTRE=256,3)
cistern_add_run(random-programs-subfiles ${scale} --run_test=programs/subfiles_* RANKS 3 TIMEOUT 14400
  ENVIRONMENT CISTERN_TEST_MANY_NODES=1)
cistern_add_run(random-programs-plugins ${scale} --run_test=programs/zstd_* RANKS 4 TIMEOUT 14400
  NEEDS conda)
if(HDF5_VERSION VERSION_GREATER_EQUAL 1.14)
  cistern_add_run(random-programs-mpio-filters ${scale} --run_test=programs/mpio_* RANKS 3
    TIMEOUT 14400 LABELS portable)
endif()

# Programs in which several jobs and h5py share a series.
if(TARGET cistern-python AND TARGET cistern-program)
  set(shared COMMAND env LD_PRELOAD=$<TARGET_FILE:fault-shim> "${CISTERN_PYTHON}" -B
                     "${CMAKE_CURRENT_SOURCE_DIR}/shared/run.py")
  set(environment ENVIRONMENT "PYTHONPATH=$<TARGET_FILE_DIR:cistern-python>/.." OPENBLAS_NUM_THREADS=1
                              "CISTERN_TEST_PROGRAM=$<TARGET_FILE:cistern-program>")
  cistern_add_run(shared-programs ${shared} 90 ${environment} RANKS 1 TIMEOUT 14400)
  cistern_add_run(shared-programs ${shared} 10 ${environment} RANKS 3 TIMEOUT 14400)
endif()

cistern_add_run(changes ${scale} --run_test=*changes RANKS 3 BOTH_ENGINES LABELS portable quick)
