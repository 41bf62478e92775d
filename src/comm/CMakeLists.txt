target_sources(cistern PRIVATE census.cpp communicator.cpp finalize_hook.cpp gate.cpp)
