target_sources(cistern PRIVATE file.cpp)
