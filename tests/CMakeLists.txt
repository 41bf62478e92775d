# The directories mirror those of the source: the floors of src/, bindings/ and tools/.
list(TRANSFORM cistern_bindings PREPEND bindings/ OUTPUT_VARIABLE bindings)
foreach(directory support base base/codec format hdf5 read
                  write/layout write/config write/series write/collector write/checkpoint
                  write/precision write/links write/faults write/scale
                  conventions conventions/mesh classic packaging ${bindings} docs)
  add_subdirectory(${directory})
endforeach()
if(CISTERN_BUILD_TOOLS)
  add_subdirectory(write/readback)
  add_subdirectory(tools)
  add_subdirectory(tools/bench)
endif()
