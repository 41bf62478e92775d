# cistern_add_example(<name> [SERIAL] [RANKS <n>] [ARGUMENTS <word>...] [ENVIRONMENT <setting>...])
#
# Builds example-<name> from <name>.cpp, and runs it as a test: on <n> ranks, by default 3, or
# without a launcher. The test is the fixture example.<name>, for those that read its files.
function(cistern_add_example name)
  cmake_parse_arguments(PARSE_ARGV 1 arg SERIAL RANKS "ARGUMENTS;ENVIRONMENT")
  add_executable(example-${name} ${name}.cpp)
  set_target_properties(example-${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(example-${name} PRIVATE Cistern::Cistern)
  if(NOT arg_RANKS AND NOT arg_SERIAL)
    set(arg_RANKS 3)
  endif()
  if(CISTERN_TESTING)
    cistern_add_run(example.${name} COMMAND $<TARGET_FILE:example-${name}> ${arg_ARGUMENTS}
      RANKS ${arg_RANKS} ENVIRONMENT ${arg_ENVIRONMENT})
    if(arg_RANKS)
      set_tests_properties(example.${name}.np${arg_RANKS} PROPERTIES FIXTURES_SETUP example.${name})
    endif()
  endif()
endfunction()

# Runs <name>.py as a test, on the files that the C++ example <writer> has left on <ranks> ranks.
function(cistern_add_reading_script name writer ranks)
  if(CISTERN_TESTING)
    cistern_add_run(example.${name} COMMAND ${CISTERN_TEST_PYTHON}
      ${CMAKE_CURRENT_SOURCE_DIR}/${name}.py ../example.${writer}.np${ranks})
    set_tests_properties(example.${name} PROPERTIES FIXTURES_REQUIRED example.${writer})
  endif()
endfunction()

foreach(name write_read particles collective small_meshes openpmd types access)
  cistern_add_example(${name})
endforeach()
cistern_add_example(checkpoints
  ENVIRONMENT CISTERN_OPTIONS=@${CMAKE_CURRENT_SOURCE_DIR}/simulation/job.toml)

cistern_add_example(fields RANKS 4)
cistern_add_reading_script(read_fields fields 4)

cistern_add_example(options ARGUMENTS ${CMAKE_CURRENT_SOURCE_DIR}/options.toml)
cistern_add_example(read_any_file SERIAL ARGUMENTS ../example.options.np3/out/tuned_2.h5)
if(CISTERN_TESTING)
  set_tests_properties(example.read_any_file PROPERTIES FIXTURES_REQUIRED example.options
    PASS_REGULAR_EXPRESSION "data/2/fields/density: float32 .300000., sum 1.50004e.10")
endif()

pkg_check_modules(CisternGmp QUIET IMPORTED_TARGET gmpxx)
if(CisternGmp_FOUND)
  cistern_add_example(big_integers)
  target_link_libraries(example-big_integers PRIVATE PkgConfig::CisternGmp)
  cistern_add_reading_script(read_big_integers big_integers 3)
endif()

add_executable(heat
  simulation/main.cpp simulation/checkpoint.cpp simulation/domain.cpp simulation/model.cpp)
target_link_libraries(heat PRIVATE Cistern::Cistern)
# A cell must round alike in a vectorised loop and in its remainder, wherever the box is cut.
target_compile_options(heat PRIVATE -ffp-contract=off)

# tests/conventions/mesh runs these, and restarts them.
foreach(name advection diffusion)
  add_executable(example-${name} meshes/${name}.cpp)
  set_target_properties(example-${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(example-${name} PRIVATE Cistern::Cistern)
endforeach()

add_executable(example-classic classic.cpp)
set_target_properties(example-classic PROPERTIES OUTPUT_NAME classic CXX_STANDARD 11)
target_link_libraries(example-classic PRIVATE Splash::Splash)
if(CISTERN_TESTING)
  cistern_add_run(example.classic COMMAND $<TARGET_FILE:example-classic> RANKS 3)
endif()
