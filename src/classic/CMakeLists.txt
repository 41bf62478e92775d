# A library of its own, so that programs which link it are not raised to C++20.
add_library(splash
  appending.cpp arguments.cpp attribute_copy.cpp attribute_info.cpp attributes.cpp
  collector_state.cpp coltypes.cpp domain_attributes.cpp domain_collectors.cpp domain_reading.cpp
  domain_values.cpp draft_writer.cpp edit.cpp entries.cpp exit_hook.cpp header.cpp
  parallel_collector.cpp parallel_state.cpp placement.cpp reading.cpp reuse_check.cpp
  serial_collector.cpp serial_state.cpp shared_type.cpp stored_dataset.cpp storing.cpp writing.cpp)
add_library(Splash::Splash ALIAS splash)
add_library(Splash ALIAS splash)
set_target_properties(splash PROPERTIES
  EXPORT_NAME Splash OUTPUT_NAME Splash
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_compile_features(splash PUBLIC cxx_std_11)
target_compile_options(splash PRIVATE -fno-semantic-interposition)
cistern_precompile(splash)
target_include_directories(splash
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(splash PUBLIC HDF5::HDF5 MPI::MPI_C MPI::MPI_CXX)

# A shared libSplash holds its own hidden copy of what it needs of the core. A program that also
# links libcistern then has two file drivers. Each serves only the handles of its own library.
if(BUILD_SHARED_LIBS)
  target_link_libraries(splash PRIVATE cistern-internals)
  cistern_limit_exports(splash "${CMAKE_CURRENT_SOURCE_DIR}/splash.map")
else()
  target_link_libraries(splash PRIVATE cistern)
endif()
