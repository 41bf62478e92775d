target_sources(cistern PRIVATE
  filters.cpp fletcher32.cpp gzip.cpp lz4.cpp noise.cpp pipeline.cpp shuffle.cpp zstd.cpp)
