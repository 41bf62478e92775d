# The directories mirror those of the source: the floors of src/, bindings/ and tools/. whole/
# tests the whole product. A directory that is not listed adds its tests to a neighbour's program.
list(TRANSFORM cistern_bindings PREPEND bindings/ OUTPUT_VARIABLE bindings)
foreach(directory support base base/codec format hdf5 read
                  write/collector write/comm write/config write/engine write/faults write/history
                  write/plan write/precision write/routing write/series whole/faults whole/scale
                  conventions conventions/mesh classic packaging ${bindings} docs)
  add_subdirectory(${directory})
endforeach()
if(CISTERN_BUILD_TOOLS)
  add_subdirectory(whole/damage)
  add_subdirectory(whole/guest)
  add_subdirectory(whole/readback)
  add_subdirectory(tools)
  add_subdirectory(tools/bench)
endif()
