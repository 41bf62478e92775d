add_library(cistern-c amr.cpp block.cpp clock.cpp collector.cpp error.cpp history.cpp
            openpmd.cpp read_attributes.cpp reader.cpp results.cpp series.cpp type.cpp
            unstructured.cpp writer.cpp writing.cpp)
add_library(Cistern::C ALIAS cistern-c)
set_target_properties(cistern-c PROPERTIES EXPORT_NAME C SOVERSION 1)
cistern_precompile(cistern-c "${CMAKE_CURRENT_SOURCE_DIR}/writing.hpp")
target_include_directories(cistern-c
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(cistern-c PUBLIC MPI::MPI_C PRIVATE cistern)
# In C++, mpi.h would otherwise call for the library of MPI's old C++ classes.
target_compile_definitions(cistern-c
  INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:OMPI_SKIP_MPICXX;MPICH_SKIP_MPICXX>")

if(BUILD_SHARED_LIBS)
  cistern_limit_exports(cistern-c "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
else()
  # A project without C++ links with its C compiler, which does not add the C++ runtime.
  set(runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(REMOVE_ITEM runtime ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})
  target_link_libraries(cistern-c INTERFACE ${runtime})
endif()

if(CISTERN_INSTALL)
  install(TARGETS cistern-c EXPORT CisternCTargets)
endif()
