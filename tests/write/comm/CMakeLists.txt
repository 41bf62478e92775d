cistern_add_test(comm SOURCES communicator_test.cpp ../transport/output_test.cpp RANKS 1 3
  LABELS portable)
