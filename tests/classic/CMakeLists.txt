# libSplash hides the choice of chunks, which values.cpp checks.
cistern_add_test(classic-serial LIBRARIES splash LABELS portable
  SOURCES values.cpp serial.cpp attributes.cpp ${PROJECT_SOURCE_DIR}/src/classic/placement.cpp)
cistern_add_test(classic-parallel SOURCES parallel.cpp refusals.cpp domains.cpp drafts.cpp
                 LIBRARIES splash RANKS 1 2 4)
cistern_add_run(classic-parallel COMMAND $<TARGET_FILE:test-classic-parallel> RANKS 3
                LABELS portable)

cistern_add_test(classic-files SOURCES files.cpp LIBRARIES splash RANKS 4 APART data)
target_compile_definitions(test-classic-files
  PRIVATE CISTERN_SAME_FILES="${CMAKE_CURRENT_SOURCE_DIR}/same_files.py")

add_executable(test-classic-old-program old_program.cpp)
target_link_libraries(test-classic-old-program PRIVATE Splash::Splash)
set_target_properties(test-classic-old-program PROPERTIES CXX_STANDARD 11)
cistern_add_run(classic-old-program COMMAND $<TARGET_FILE:test-classic-old-program> RANKS 2
                LABELS portable)
set_tests_properties(classic-old-program.np2 PROPERTIES FAIL_REGULAR_EXPRESSION "HDF5|SPLASH_LOG")

add_executable(test-classic-job job.cpp)
target_link_libraries(test-classic-job PRIVATE Splash::Splash)
cistern_add_run(classic-safety
  COMMAND ${CISTERN_TEST_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/safety.py
          $<TARGET_FILE:test-classic-job> 7)

set(flags ${HDF5_INCLUDE_DIRS} ${MPI_CXX_INCLUDE_DIRS})
list(TRANSFORM flags PREPEND -isystem)
cistern_add_run(classic-headers
  COMMAND ${CISTERN_TEST_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/headers.py ${PROJECT_SOURCE_DIR}/include
          ${CMAKE_CURRENT_SOURCE_DIR}/old_program.cpp ${CMAKE_CXX_COMPILER} ${flags})

if(TARGET splashtools)
  cistern_add_run(classic-programs NEEDS data
    COMMAND ${CISTERN_TEST_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/programs.py
            $<TARGET_FILE_DIR:splashtools>)
endif()
