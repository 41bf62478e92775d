cistern_add_test(mesh SOURCES amr_test.cpp indexed_test.cpp unstructured_test.cpp
  LIBRARIES cistern-test-harness RANKS 3 BOTH_ENGINES)
cistern_add_run(mesh COMMAND $<TARGET_FILE:test-mesh> RANKS 1 4)

foreach(name advection diffusion)
  if(TARGET example-${name})
    cistern_add_run(example.${name} BOTH_ENGINES COMMAND ${CISTERN_TEST_PYTHON}
      ${CMAKE_CURRENT_SOURCE_DIR}/examples_test.py ${name} $<TARGET_FILE:example-${name}>)
  endif()
endforeach()
