# An object library, since nothing refers to the fixture that runs the judge.
add_library(cistern-test-harness OBJECT harness.cpp)
target_link_libraries(cistern-test-harness PUBLIC cistern-test-support)
# These tests count elements in MPI's ranks, which are ints. GCC's -Wconversion allows that too.
target_compile_options(cistern-test-harness PUBLIC -Wno-sign-conversion)
target_compile_definitions(cistern-test-harness PRIVATE
  JUDGE_SCRIPT="${PROJECT_SOURCE_DIR}/tests/support/judge.py")

set(on_both_engines COMMAND $<TARGET_FILE:test-collector> BOTH_ENGINES)

cistern_add_test(collector
  SOURCES arrays_test.cpp errors_test.cpp placement_test.cpp series_test.cpp storage_test.cpp
          values_test.cpp
  LIBRARIES cistern-test-harness RANKS 3 BOTH_ENGINES LABELS portable quick APART conda)
cistern_add_run(collector ${on_both_engines} RANKS 1 2 4 APART conda)
cistern_add_run(collector-background RANKS 2 LABELS threads
  COMMAND $<TARGET_FILE:test-collector> --run_test=storage/*background*,*threads*)
cistern_add_run(collector-pairs RANKS 5 BOTH_ENGINES
  COMMAND $<TARGET_FILE:test-collector> --run_test=*/pairs_of_ranks_*)

cistern_add_test(collector-programs SOURCES programs_test.cpp
  LIBRARIES cistern-test-harness RANKS 2 BOTH_ENGINES LABELS portable)
cistern_add_run(collector-programs COMMAND $<TARGET_FILE:test-collector-programs>
  RANKS 4 BOTH_ENGINES)

cistern_add_test(collector-large SOURCES large_test.cpp
  LIBRARIES cistern-test-harness RANKS 1 2 BOTH_ENGINES)

cistern_add_run(collector-nodes ${on_both_engines} RANKS 3
  ENVIRONMENT CISTERN_TEST_MANY_NODES=1 APART conda)
cistern_add_test(collector-platform SOURCES platform_test.cpp
  LIBRARIES cistern-test-harness RANKS 2 LABELS threads)
cistern_add_run(collector-platform-other COMMAND $<TARGET_FILE:test-collector-platform> RANKS 2
  ENVIRONMENT CISTERN_TEST_MANY_NODES=1 CISTERN_TEST_THREAD_SINGLE=1)

cistern_add_test(collector-rounds SOURCES rounds_test.cpp LIBRARIES cistern-test-harness RANKS 4)
cistern_add_test(collector-thread SOURCES background_test.cpp LIBRARIES cistern-test-harness RANKS 2
  LABELS threads ENVIRONMENT CISTERN_TEST_THREAD_MULTIPLE=1)
cistern_add_run(collector-thread-nodes COMMAND $<TARGET_FILE:test-collector-thread> RANKS 4
  ENVIRONMENT CISTERN_TEST_THREAD_MULTIPLE=1 CISTERN_TEST_MANY_NODES=2 CISTERN_OPTIONS=stripe_bytes=4096)

cistern_add_test(checkpoint SOURCES ../clock/clock_test.cpp restore_test.cpp retention_test.cpp
  LIBRARIES cistern-test-harness RANKS 3 BOTH_ENGINES)
cistern_add_run(checkpoint COMMAND $<TARGET_FILE:test-checkpoint> RANKS 1)

cistern_add_test(links SOURCES dimensions_test.cpp reuse_test.cpp
  LIBRARIES cistern-test-harness RANKS 3 BOTH_ENGINES)
