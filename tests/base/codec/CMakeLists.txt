cistern_add_test(codec SOURCES pipeline_test.cpp stock_filters_test.cpp LABELS portable quick
  APART conda)
