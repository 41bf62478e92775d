# The floors of src/. Each is a target that can include only itself and the floors that it names.

# cistern_add_floor(<name> [ABOVE <floor>...] [USES <target>...])
#
# Compiles src/<name>/ as the object library cistern-<name>, and adds that to `cistern_floors`. In a
# unity build each of its directories is one file.
function(cistern_add_floor name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "ABOVE;USES")
  set(target cistern-${name})
  set(directory "${PROJECT_SOURCE_DIR}/src/${name}")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${directory}/*.cpp")
  add_library(${target} OBJECT ${sources})
  foreach(source IN LISTS sources)
    file(RELATIVE_PATH path "${directory}" "${source}")
    string(REGEX MATCH "^[a-z0-9]+/" room "${path}")
    string(REPLACE / "" room "${room}")
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${name}_${room})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)

  # An include path to src/ would show all floors, so this one leads to a link to this floor alone.
  set(window "${PROJECT_BINARY_DIR}/floors/${name}/src")
  file(MAKE_DIRECTORY "${window}")
  file(CREATE_LINK "${directory}" "${window}/${name}" SYMBOLIC)
  foreach(floor IN ITEMS ${name} ${arg_ABOVE})
    target_include_directories(${target} PRIVATE "${PROJECT_BINARY_DIR}/floors/${floor}/src")
  endforeach()
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/include")
  target_link_libraries(${target} PRIVATE ${arg_USES})

  target_compile_features(${target} PRIVATE cxx_std_20)
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  if(name STREQUAL base)
    cistern_precompile(${target})
  else()
    cistern_share_precompiled(${target} cistern-base)
  endif()
  set(cistern_floors ${cistern_floors} ${target} PARENT_SCOPE)
endfunction()
