cistern_add_test(faults SOURCES failure_test.cpp hazards_test.cpp targets_test.cpp
                 LIBRARIES fault-shim RANKS 2 BOTH_ENGINES)
cistern_add_run(faults-quick RANKS 2 BOTH_ENGINES LABELS portable
                COMMAND $<TARGET_FILE:test-faults> --run_test=refusals/a_*:points/a_first_*:hazards)
cistern_add_test(lustre SOURCES striping_test.cpp objects_test.cpp lustre.cpp
                 LIBRARIES fault-shim RANKS 4)
cistern_add_run(lustre-hints RANKS 2 BOTH_ENGINES LABELS portable
                COMMAND $<TARGET_FILE:test-lustre> --run_test=striping)
cistern_add_test(long-run SOURCES long_run_test.cpp RANKS 2 BOTH_ENGINES TIMEOUT 1800)

add_executable(fault-job job.cpp)
target_include_directories(fault-job PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(fault-job PRIVATE cistern)
set(jobs ${CISTERN_TEST_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/jobs.py $<TARGET_FILE:fault-job>)
# The script bounds each job, and the soak runs many.
cistern_add_run(job-kills COMMAND ${jobs} kills TIMEOUT 86400)
cistern_add_run(job-kills-subfiles COMMAND ${jobs} kills --subfiles TIMEOUT 86400)
cistern_add_run(job-history COMMAND ${jobs} history TIMEOUT 3600)
cistern_add_run(job-trace COMMAND ${jobs} trace)
cistern_add_run(job-outlive COMMAND ${jobs} outlive LABELS portable)

# Open MPI 4 also has an older ROMIO. The connector is one that HDF5 1.12 and later bring along.
cistern_add_run(faults-romio RANKS 2 BOTH_ENGINES LABELS portable
                COMMAND $<TARGET_FILE:test-faults> --run_test=hazards/a_colon_*
                ENVIRONMENT "OMPI_MCA_io=^ompio" "HDF5_VOL_CONNECTOR=pass_through")
