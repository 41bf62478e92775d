# The tests here boot a guest, so .ci/run and scripts/soak start them, and CTest does not.
add_executable(guest-job job.cpp)
target_include_directories(guest-job PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(guest-job PRIVATE cistern Threads::Threads)
