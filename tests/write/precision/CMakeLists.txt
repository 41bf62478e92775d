cistern_add_test(precision
  SOURCES conversion_test.cpp fill_test.cpp options_test.cpp ../views/views_test.cpp
  LIBRARIES cistern-test-harness RANKS 3 BOTH_ENGINES)
cistern_add_run(precision COMMAND $<TARGET_FILE:test-precision> RANKS 1 4)
