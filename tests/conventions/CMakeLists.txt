cistern_add_test(conventions RANKS 3 BOTH_ENGINES LABELS portable APART data
  SOURCES bigint_test.cpp openpmd_test.cpp ragged_test.cpp types_test.cpp)
cistern_add_run(conventions COMMAND $<TARGET_FILE:test-conventions> RANKS 1 APART openpmd data)
cistern_add_run(conventions COMMAND $<TARGET_FILE:test-conventions> RANKS 4 BOTH_ENGINES
  APART openpmd data)

pkg_check_modules(CisternGmp QUIET IMPORTED_TARGET gmpxx)
if(CisternGmp_FOUND)
  target_link_libraries(test-conventions PRIVATE PkgConfig::CisternGmp)
  target_compile_definitions(test-conventions PRIVATE CISTERN_HAS_GMP)
else()
  message(STATUS "GMP was not found, so <cistern/gmp.hpp> goes untested")
endif()

if(TARGET heat)
  set(script ${CISTERN_TEST_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/heat_test.py $<TARGET_FILE:heat>)
  cistern_add_run(heat.restart COMMAND ${script} restart BOTH_ENGINES LABELS portable)
  cistern_add_run(heat.fall_back COMMAND ${script} fall_back BOTH_ENGINES)
  cistern_add_run(heat.launcher COMMAND ${script} launcher LABELS portable)
  cistern_add_run(heat.openpmd COMMAND ${script} openpmd BOTH_ENGINES NEEDS openpmd)
endif()
