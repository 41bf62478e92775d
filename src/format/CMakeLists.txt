target_sources(cistern PRIVATE
  attributes.cpp checksum.cpp chunk_tree.cpp dataset_messages.cpp datatype.cpp encode.cpp
  fractal_heap.cpp global_heap.cpp header.cpp mappings.cpp model.cpp named_messages.cpp
  object_header.cpp output.cpp record_tree.cpp scales.cpp)
add_subdirectory(decode)
