cistern_add_test(h5 SOURCES driver_test.cpp objects_test.cpp LABELS portable APART data)
