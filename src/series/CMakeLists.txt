target_sources(cistern PRIVATE
  catalog.cpp contents.cpp draft.cpp ledger.cpp lock.cpp lock_file.cpp pattern.cpp removal.cpp
  runs.cpp series_lock.cpp subfiles.cpp temporary.cpp)
