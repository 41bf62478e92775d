target_sources(cistern PRIVATE clock.cpp runtimes.cpp signals.cpp timetable.cpp vote.cpp)
