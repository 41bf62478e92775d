target_sources(cistern PRIVATE
  exchange.cpp source.cpp survey.cpp tree.cpp
  direct/allocator.cpp direct/backend.cpp direct/foreign.cpp direct/output.cpp direct/shipment.cpp
  mpio/access.cpp mpio/backend.cpp mpio/foreign.cpp mpio/space_check.cpp mpio/transfer.cpp)
