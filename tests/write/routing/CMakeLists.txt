cistern_add_test(routing SOURCES along_test.cpp ../layout/shared_test.cpp
  LIBRARIES cistern-test-harness RANKS 3 BOTH_ENGINES)
cistern_add_run(routing COMMAND $<TARGET_FILE:test-routing> RANKS 1 4)
