target_sources(cistern PRIVATE filters.cpp)
