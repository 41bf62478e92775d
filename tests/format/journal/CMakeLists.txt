cistern_add_test(journal SOURCES journal_test.cpp space_test.cpp LIBRARIES fault-shim RANKS 1 2)
cistern_add_run(journal-quick RANKS 2 LABELS portable
                COMMAND $<TARGET_FILE:test-journal> --run_test=kills/a_history*:stale:space/files_*)
