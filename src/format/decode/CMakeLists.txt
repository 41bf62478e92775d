target_sources(cistern PRIVATE
  attribute.cpp btree1.cpp btree2.cpp chunk_arrays.cpp chunk_index.cpp chunk_scan.cpp cursor.cpp
  dataset.cpp dataspace.cpp datatype.cpp dense_storage.cpp elements.cpp file.cpp filters.cpp
  fractal_heap.cpp global_heap.cpp group.cpp layout.cpp link.cpp local_heap.cpp mappings.cpp
  native_type.cpp object.cpp paths.cpp selection.cpp shared_message.cpp source.cpp superblock.cpp
  symbol_table.cpp)
