cistern_add_test(series SOURCES series_test.cpp LABELS portable)
