cistern_add_test(config SOURCES options_test.cpp LABELS portable)
