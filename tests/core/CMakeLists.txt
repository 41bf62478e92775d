cistern_add_test(core SOURCES core_test.cpp LABELS portable)
