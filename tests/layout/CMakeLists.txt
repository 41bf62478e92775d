cistern_add_test(view SOURCES view_test.cpp LABELS portable)
