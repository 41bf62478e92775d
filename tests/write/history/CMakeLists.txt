cistern_add_test(history SOURCES history_test.cpp file_test.cpp
  LIBRARIES cistern-test-harness fault-shim RANKS 1 3 LABELS portable)
