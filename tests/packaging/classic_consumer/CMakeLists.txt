# A C++11 project written for libSplash.
cmake_minimum_required(VERSION 3.10)
project(ClassicConsumer CXX)
set(CMAKE_CXX_STANDARD 11)

find_package(Splash 1.7.0 QUIET COMPONENTS UNHEARD_OF)
if(Splash_FOUND)
  message(FATAL_ERROR "A component that does not exist was found")
endif()

find_package(Splash 1.7.0 REQUIRED CONFIG COMPONENTS MPI PARALLEL)
if(NOT Splash_HAVE_PARALLEL OR NOT Splash_VERSION_MINOR EQUAL 7)
  message(FATAL_ERROR "The package's variables are not libSplash's")
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE Splash::Splash)
target_compile_definitions(consumer PRIVATE EXPECTED_STANDARD=201103L)
