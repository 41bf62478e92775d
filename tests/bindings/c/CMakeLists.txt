# The C interface, from programs in strict C99. check_files.py judges what they write.

set(headers "${PROJECT_SOURCE_DIR}/include/cistern/c")
set(declarations ${CISTERN_TEST_PYTHON} -B "${CMAKE_CURRENT_SOURCE_DIR}/declarations.py" "${headers}")
file(GLOB header_files "${headers}/*.h")
add_custom_command(OUTPUT null_calls.c COMMAND ${declarations} null-calls null_calls.c
                   DEPENDS declarations.py ${header_files} VERBATIM)

add_executable(test-c main.c check.c errors.c history.c lifetimes.c meshes.c openpmd.c placements.c
               series.c types.c)
add_executable(test-c-serial serial.c check.c "${CMAKE_CURRENT_BINARY_DIR}/null_calls.c")
foreach(program test-c test-c-serial)
  set_target_properties(${program} PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
  target_compile_options(${program} PRIVATE -pedantic -Wstrict-prototypes)
  target_include_directories(${program} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(${program} PRIVATE Cistern::C)
endforeach()

# The header is also C++.
add_executable(test-c-from-cpp from_cpp.cpp)
target_link_libraries(test-c-from-cpp PRIVATE Cistern::C Threads::Threads)
target_compile_options(test-c-from-cpp PRIVATE -pedantic)
set_target_properties(test-c-from-cpp PROPERTIES CXX_STANDARD 11)
cistern_add_run(c.from_cpp COMMAND $<TARGET_FILE:test-c-from-cpp>)

set(calls c.calls COMMAND $<TARGET_FILE:test-c> TIMEOUT 120 LABELS portable)
cistern_add_run(${calls} RANKS 1 2 4)
cistern_add_run(${calls} quick RANKS 3)
set_tests_properties(c.calls.np1 c.calls.np2 c.calls.np3 c.calls.np4
                     PROPERTIES FIXTURES_SETUP c.files)
cistern_add_run(c.files COMMAND ${CISTERN_TEST_PYTHON} "${CMAKE_CURRENT_SOURCE_DIR}/check_files.py"
                ../c.calls.np 1 2 3 4)
cistern_add_run(c.serial COMMAND $<TARGET_FILE:test-c-serial> ../c.calls.np3)
set_tests_properties(c.files c.serial PROPERTIES FIXTURES_REQUIRED c.files)

if(BUILD_SHARED_LIBS)
  cistern_add_run(c.exports COMMAND ${declarations} exports ${CMAKE_NM} $<TARGET_FILE:cistern-c>)
endif()
