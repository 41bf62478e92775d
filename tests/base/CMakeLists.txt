cistern_add_test(core SOURCES core_test.cpp LABELS portable)
cistern_add_test(threads SOURCES threads_test.cpp LABELS threads TIMEOUT 60)
cistern_add_test(view SOURCES view_test.cpp LABELS portable)
