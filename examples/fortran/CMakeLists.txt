foreach(name first tasks restart meshes analyse)
  add_executable(example-fortran-${name} ${name}.f90)
  set_target_properties(example-fortran-${name} PROPERTIES OUTPUT_NAME ${name}-fortran)
  target_link_libraries(example-fortran-${name} PRIVATE cistern-fortran-program)
endforeach()

# tests/bindings/fortran runs it in turns with the C++ `heat`.
add_executable(heat-fortran heat.f90 heat_checkpoint.f90 heat_model.f90)
target_link_libraries(heat-fortran PRIVATE cistern-fortran-program)
# A cell must round alike wherever the box is cut, and vectorised sines differ in the last bit.
target_compile_options(heat-fortran
  PRIVATE "$<$<Fortran_COMPILER_ID:GNU>:-ffp-contract=off;-fno-tree-vectorize>")

if(CISTERN_TESTING)
  foreach(name first tasks restart meshes)
    cistern_add_run(example.fortran.${name} LABELS fortran portable
      COMMAND $<TARGET_FILE:example-fortran-${name}> RANKS 3)
  endforeach()
  cistern_add_run(example.fortran.analyse LABELS fortran portable
    COMMAND $<TARGET_FILE:example-fortran-analyse> ../example.fortran.first.np3/out/sim)
  set_tests_properties(example.fortran.first.np3 PROPERTIES FIXTURES_SETUP example-fortran-file
    PASS_REGULAR_EXPRESSION "fields/T has the shape 24 6 4")
  set_tests_properties(example.fortran.analyse PROPERTIES FIXTURES_REQUIRED example-fortran-file
    PASS_REGULAR_EXPRESSION "100: 301.00")
endif()
