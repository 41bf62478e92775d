cistern_add_test(plan SOURCES plan_test.cpp ../layout/chunking_test.cpp ../layout/space_test.cpp
  LABELS portable quick)
