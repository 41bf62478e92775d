target_sources(cistern PRIVATE
  attribute.cpp check.cpp describe.cpp driver.cpp file.cpp filters.cpp handle_manager.cpp header.cpp
  image.cpp linking.cpp reuse_record.cpp scales.cpp space.cpp storage.cpp text_attribute.cpp
  types.cpp walk.cpp)
target_sources(cistern PRIVATE link_table.cpp links.cpp native.cpp reference.cpp)
target_sources(cistern PRIVATE dataset.cpp elements.cpp stored_elements.cpp subfiles.cpp)
target_sources(cistern PRIVATE address_space.cpp cut.cpp free_list.cpp stale_lists.cpp)
target_sources(cistern PRIVATE
  chunk_index.cpp chunk_tree.cpp header_message.cpp index_damage.cpp zero_check.cpp)
target_sources(cistern PRIVATE elsewhere.cpp named_file.cpp preload.cpp)
