target_sources(cistern PRIVATE
  chunks.cpp elements.cpp inventory.cpp repack.cpp structure.cpp verify.cpp)
