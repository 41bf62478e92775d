target_sources(cistern PRIVATE chunk_grid.cpp copy.cpp local_block.cpp view.cpp)
