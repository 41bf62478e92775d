find_package(CLI11 2 QUIET)
cistern_optional_part(possible splashtools CISTERN_BUILD_TOOLS CLI11_FOUND libcli11-dev)
if(NOT possible)
  return()
endif()

add_executable(splashtools splashtools.cpp actions.cpp)
target_link_libraries(splashtools PRIVATE splash CLI11::CLI11)
target_compile_features(splashtools PRIVATE cxx_std_20)
# It holds no loop, and optimising CLI11 is slow.
set_source_files_properties(splashtools.cpp PROPERTIES COMPILE_OPTIONS -O0)
install(TARGETS splashtools)

configure_file(splash2xdmf.py "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/splash2xdmf.py" COPYONLY)
install(PROGRAMS splash2xdmf.py TYPE BIN)
install(PROGRAMS splash2xdmf.py DESTINATION "${CMAKE_INSTALL_DATADIR}/pyshared")
