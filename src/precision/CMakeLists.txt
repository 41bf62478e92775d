target_sources(cistern PRIVATE
  cast.cpp conversion.cpp extremes.cpp form.cpp marker_guard.cpp markers.cpp meaning.cpp record.cpp
  rounding.cpp)
