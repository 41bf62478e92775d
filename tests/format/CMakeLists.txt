cistern_add_test(format APART conda
  SOURCES encode/encode_test.cpp encode/readers_test.cpp model_test.cpp random_model.cpp sample.cpp
          seal/table_test.cpp
  ENVIRONMENT "CISTERN_TEST_JUDGE=${CMAKE_CURRENT_SOURCE_DIR}/encode/judge.py")
add_subdirectory(decode)
add_subdirectory(journal)
