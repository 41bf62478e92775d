foreach(module support core layout codec format config h5 series reader collector conventions mesh classic
               checkpoint precision links faults packaging scale ${cistern_bindings} docs)
  add_subdirectory(${module})
endforeach()
if(CISTERN_BUILD_TOOLS)
  add_subdirectory(bench)
  add_subdirectory(readback)
  add_subdirectory(tools)
endif()
