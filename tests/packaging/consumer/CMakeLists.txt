# A project that uses Cistern from a library of its own, in each of three ways.
cmake_minimum_required(VERSION 3.22)
project(Consumer CXX)

if(FROM_GIT)
  include(FetchContent)
  FetchContent_Declare(cistern GIT_REPOSITORY "${FROM_GIT}" GIT_TAG main)
  FetchContent_MakeAvailable(cistern)
elseif(FROM_DIRECTORY)
  # FetchContent's build directory, so that the test of both compiles Cistern once.
  add_subdirectory("${FROM_DIRECTORY}" _deps/cistern-build)
else()
  find_package(Cistern 1.0 REQUIRED)
endif()

add_library(checkpoint checkpoint.cpp)
target_link_libraries(checkpoint PUBLIC Cistern::Cistern)

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE checkpoint)
