cistern_add_test(reader-boxes SOURCES boxes_test.cpp LABELS portable)
cistern_add_test(reader-types SOURCES types_test.cpp LABELS portable)
cistern_add_test(reader-mutations SOURCES mutations_test.cpp NEEDS data)
cistern_add_test(reader-files SOURCES files_test.cpp APART data conda openpmd
  ENVIRONMENT "CISTERN_TEST_COMPARE=${CMAKE_CURRENT_SOURCE_DIR}/compare.py"
              "HDF5_PLUGIN_PATH=${CMAKE_CURRENT_BINARY_DIR}")  # which has no plugin

# Ends MPI itself, so it has a `main` that does not start it.
add_executable(test-reader-lifetime lifetime_test.cpp)
target_link_libraries(test-reader-lifetime PRIVATE cistern-test-main)
cistern_add_run(reader-lifetime COMMAND $<TARGET_FILE:test-reader-lifetime> RANKS 1 LABELS portable)

cistern_add_test(reader-causes SOURCES causes_test.cpp LIBRARIES fault-shim cistern-test-harness
                 RANKS 1 2)

# With files that a collector writes.
cistern_add_test(reader-threads SOURCES threads_test.cpp LIBRARIES cistern-test-harness RANKS 1
                 LABELS threads)
add_executable(test-reader-restart damage_test.cpp elsewhere_test.cpp restart_test.cpp)
target_link_libraries(test-reader-restart PRIVATE cistern-test-harness cistern-test-mpi-main)
set(program $<TARGET_FILE:test-reader-restart>)
cistern_add_run(reader-damage COMMAND ${program} --run_test=damage RANKS 1)
cistern_add_run(reader-elsewhere COMMAND ${program} --run_test=elsewhere RANKS 1 LABELS portable)
cistern_add_run(reader-restart COMMAND ${program} --run_test=restart:!@data RANKS 1 4)
cistern_add_run(reader-restart-data COMMAND ${program} --run_test=@data RANKS 1 4 NEEDS data)
