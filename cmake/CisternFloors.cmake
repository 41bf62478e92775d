# The floors of src/. Each is a target that can include only itself and the floors that it names.

# cistern_group_by_directory(<src> <source>...)
#
# For a unity build, joins the sources of each floor, and those of each directory within a floor.
function(cistern_group_by_directory root)
  foreach(source IN LISTS ARGN)
    file(RELATIVE_PATH path "${root}" "${source}")
    string(REGEX MATCH "^[a-z0-9_]+/([a-z0-9]+/)?" group "${path}")
    string(REPLACE / _ group "${group}")
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# cistern_add_objects(<name> SOURCES <file>... SEES <floor>... [USES <target>...])
#
# Compiles the object library cistern-<name>, and adds that to `cistern_objects`.
function(cistern_add_objects name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;SEES;USES")
  set(target cistern-${name})
  add_library(${target} OBJECT ${arg_SOURCES})
  # An include path to src/ would show all floors, so each of these leads to a link to one alone.
  foreach(floor IN LISTS arg_SEES)
    set(window "${PROJECT_BINARY_DIR}/floors/${floor}/src")
    file(MAKE_DIRECTORY "${window}")
    file(CREATE_LINK "${PROJECT_SOURCE_DIR}/src/${floor}" "${window}/${floor}" SYMBOLIC)
    target_include_directories(${target} PRIVATE "${window}")
  endforeach()
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/include")
  target_link_libraries(${target} PRIVATE ${arg_USES})

  target_compile_features(${target} PRIVATE cxx_std_20)
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  cistern_precompile(${target})
  set(cistern_objects ${cistern_objects} $<TARGET_OBJECTS:${target}> PARENT_SCOPE)
endfunction()

# cistern_add_floor(<name> [ABOVE <floor>...] [USES <target>...] [WITHOUT <regex>])
#
# The same for all sources in src/<name>/, but those that match WITHOUT.
function(cistern_add_floor name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" WITHOUT "ABOVE;USES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/${name}/*.cpp")
  if(arg_WITHOUT)
    list(FILTER sources EXCLUDE REGEX "${arg_WITHOUT}")
  endif()
  cistern_group_by_directory("${PROJECT_SOURCE_DIR}/src" ${sources})
  cistern_add_objects(${name} SOURCES ${sources} SEES ${name} ${arg_ABOVE} USES ${arg_USES})
  set(cistern_objects ${cistern_objects} PARENT_SCOPE)
endfunction()
