target_sources(cistern PRIVATE directory.cpp file.cpp)
