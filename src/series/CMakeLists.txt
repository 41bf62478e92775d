target_sources(cistern PRIVATE catalog.cpp draft.cpp pattern.cpp temporary.cpp)
