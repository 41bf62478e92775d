# Runs the Python examples as tests. tests/bindings/python runs heat.py and analysis.py.

if(CISTERN_TESTING)
  foreach(name first lake tasks)
    cistern_add_run(example.python.${name} LABELS portable RANKS 3 TIMEOUT 120
      COMMAND "${CISTERN_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/${name}.py"
      ENVIRONMENT "PYTHONPATH=$<TARGET_FILE_DIR:cistern-python>/..")
  endforeach()
endif()
