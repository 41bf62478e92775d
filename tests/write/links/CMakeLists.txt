cistern_add_test(links SOURCES dimensions_test.cpp reuse_test.cpp
  LIBRARIES cistern-test-harness RANKS 3 BOTH_ENGINES)
