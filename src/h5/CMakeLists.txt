target_sources(cistern PRIVATE filters.cpp)
target_sources(cistern PRIVATE
  check.cpp describe.cpp driver.cpp file.cpp handle_manager.cpp header.cpp image.cpp
  space.cpp storage.cpp types.cpp)
