target_sources(cistern PRIVATE journal.cpp records.cpp recovery.cpp superblock.cpp words.cpp)
