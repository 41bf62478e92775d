target_sources(cistern PRIVATE
  attributes.cpp collector.cpp gather.cpp iteration.cpp iteration_file.cpp links.cpp mesh_fields.cpp
  originals.cpp publisher.cpp reading.cpp restore.cpp retention.cpp round_planner.cpp
  second_names.cpp session.cpp settings.cpp stats.cpp writer.cpp)
