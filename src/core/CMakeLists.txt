target_sources(cistern PRIVATE
  block.cpp data.cpp failure.cpp message.cpp padding.cpp path.cpp scratch.cpp shape.cpp type.cpp wire.cpp)
