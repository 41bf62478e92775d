# Makes system calls fail, for the tests of any directory.
add_library(fault-shim SHARED shim.cpp)
target_include_directories(fault-shim PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_features(fault-shim PRIVATE cxx_std_20)
# The sanitizers' own start-up calls these functions, before instrumented code may run.
target_compile_options(fault-shim PRIVATE -fno-sanitize=all)
target_link_libraries(fault-shim PRIVATE ${CMAKE_DL_LIBS})
