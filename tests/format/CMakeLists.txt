cistern_add_test(format
  SOURCES encode_test.cpp model_test.cpp random_model.cpp readers_test.cpp sample.cpp
  ENVIRONMENT "CISTERN_TEST_JUDGE=${CMAKE_CURRENT_SOURCE_DIR}/judge.py")
add_subdirectory(decode)
