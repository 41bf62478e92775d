target_sources(cistern PRIVATE
  ascii.cpp block.cpp byte_order.cpp data.cpp failure.cpp file_ranges.cpp message.cpp padding.cpp path.cpp reserved.cpp
  scratch.cpp shape.cpp type.cpp wire.cpp
  cores.cpp row_ids.cpp threads.cpp warning.cpp)
