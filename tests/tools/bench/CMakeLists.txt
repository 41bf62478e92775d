if(NOT TARGET cistern-bench)
  return()
endif()

cistern_add_test(bench SOURCES measuring.cpp LIBRARIES cistern-bench-core)

# The benchmark verifies what each method wrote and read.
cistern_add_run(bench.tiny RANKS 1 3
  COMMAND $<TARGET_FILE:cistern-bench> --scale 0.002 --repeats 1
          --phases write,sync,read,restart
          --workloads fields,particles,small,small-write,packed,uneven,ghost,blocks,small-10x,chunks
          --methods raw,raw-early,hdf5,hdf5-independent,hdf5-tuned
          --methods cistern,unsealed,cistern-durable
          --methods cistern-mpio,cistern-change,cistern-async)

cistern_add_run(bench.rotated RANKS 3
  COMMAND $<TARGET_FILE:cistern-bench> --scale 0.002 --repeats 1 --phases read --rotate)

cistern_add_run(bench.smaller RANKS 2 NEEDS data
  COMMAND $<TARGET_FILE:cistern-bench> --scale 0.01 --repeats 1 --workloads turbulence
          --sample "${CISTERN_TEST_DATA}/turbulence/vorticity.128_128_41"
          --methods cistern,cistern-rounded,cistern-doubles,cistern-store-as)

cistern_add_run(bench.e3sm RANKS 3 NEEDS data
  COMMAND $<TARGET_FILE:cistern-bench> --scale 0.02 --repeats 1 --workloads e3sm
          --maps "${CISTERN_TEST_DATA}/e3sm/map_f_case_16p.h5"
          --phases write,tenth,read --methods raw,hdf5,hdf5-tuned,cistern)

cistern_add_run(bench.publish
  COMMAND ${CISTERN_TEST_PYTHON} "${CMAKE_CURRENT_SOURCE_DIR}/test_publish.py"
  ENVIRONMENT BENCH=$<TARGET_FILE:cistern-bench> PLANNER=$<TARGET_FILE:cistern-bench-planner>)

cistern_add_run(bench.site-report
  COMMAND ${CISTERN_TEST_PYTHON} "${CMAKE_CURRENT_SOURCE_DIR}/test_site_report.py"
  ENVIRONMENT BENCH=$<TARGET_FILE:cistern-bench> SHIM=$<TARGET_FILE:fault-shim>)

cistern_add_run(bench.format
  COMMAND $<TARGET_FILE:cistern-bench-format> --datasets 20 --chunks 200 --repeats 1)

if(TARGET cistern-bench-languages)
  cistern_add_run(bench.languages RANKS 2 ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python"
    COMMAND ${CISTERN_TEST_PYTHON} -B "${PROJECT_SOURCE_DIR}/tools/bench/languages.py"
            $<TARGET_FILE:cistern-bench-languages> --scale 0.02 --repeats 1)
endif()

if(TARGET cistern-python)
  cistern_add_run(bench.history RANKS 1 ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python"
    COMMAND ${CISTERN_TEST_PYTHON} -B "${PROJECT_SOURCE_DIR}/tools/bench/history.py" --rows 200)
endif()

if(TARGET cistern-python AND TARGET cistern-program)
  cistern_add_run(bench.reading RANKS 1 ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python"
    COMMAND ${CISTERN_TEST_PYTHON} -B "${PROJECT_SOURCE_DIR}/tools/bench/reading.py"
            $<TARGET_FILE:cistern-program> --scale 0.01 --repeats 1)
  cistern_add_run(bench.sealing RANKS 1 ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python"
    COMMAND ${CISTERN_TEST_PYTHON} -B "${PROJECT_SOURCE_DIR}/tools/bench/sealing.py"
            $<TARGET_FILE:cistern-program> --scale 0.005 --repeats 1)
  cistern_add_run(bench.analysis RANKS 1 ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python"
    COMMAND ${CISTERN_TEST_PYTHON} -B "${PROJECT_SOURCE_DIR}/tools/bench/analysing.py"
            $<TARGET_FILE:cistern-program> --scale 0.005 --repeats 1)
  cistern_add_run(bench.writing RANKS 1 ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python"
    COMMAND ${CISTERN_TEST_PYTHON} -B "${PROJECT_SOURCE_DIR}/tools/bench/writing.py"
            --scale 0.01 --repeats 1)
endif()
