cistern_add_test(checkpoint SOURCES clock_test.cpp restore_test.cpp retention_test.cpp
  LIBRARIES cistern-test-harness RANKS 3 BOTH_ENGINES)
cistern_add_run(checkpoint COMMAND $<TARGET_FILE:test-checkpoint> RANKS 1)
