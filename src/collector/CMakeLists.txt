target_sources(cistern PRIVATE
  attributes.cpp collector.cpp inventory.cpp iteration.cpp queue.cpp schedule.cpp session.cpp
  site.cpp stats.cpp writer.cpp)
