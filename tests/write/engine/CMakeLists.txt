cistern_add_test(collector-engines SOURCES engines_test.cpp
  LIBRARIES cistern-test-harness RANKS 3 LABELS portable APART conda)
cistern_add_run(collector-engines COMMAND $<TARGET_FILE:test-collector-engines> RANKS 1 4
  APART conda)

cistern_add_test(subfiles SOURCES subfiles_test.cpp LIBRARIES fault-shim cistern-test-harness
                 RANKS 3 LABELS portable)
cistern_add_run(subfiles COMMAND $<TARGET_FILE:test-subfiles> RANKS 1)
cistern_add_run(subfiles-nodes COMMAND $<TARGET_FILE:test-subfiles> RANKS 4
                ENVIRONMENT CISTERN_TEST_MANY_NODES=1 CISTERN_TEST_THREAD_MULTIPLE=1)
