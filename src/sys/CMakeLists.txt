target_sources(cistern PRIVATE directory.cpp file.cpp file_system.cpp mapped_write.cpp memory.cpp
  file_contents.cpp hazards.cpp lock_holder.cpp mount.cpp permissions.cpp process.cpp
  reservation.cpp striping.cpp)
