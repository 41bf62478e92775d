add_library(cistern-test-support STATIC python.cpp support.cpp)
target_compile_definitions(cistern-test-support PRIVATE
  CISTERN_RUN_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/run_script.py")
target_include_directories(cistern-test-support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(cistern-test-support PUBLIC cistern-internals Boost::unit_test_framework)
# Optimising the tests' own code would double the build's time and check nothing more.
target_compile_options(cistern-test-support PUBLIC -O0)

add_library(cistern-test-main STATIC main.cpp)
target_link_libraries(cistern-test-main PUBLIC cistern-test-support)

add_library(cistern-test-mpi-main STATIC mpi_main.cpp)
target_link_libraries(cistern-test-mpi-main PUBLIC cistern-test-support)
