# What a commit accepts can be read back, by Cistern and by others. The Python package writes it.
if(NOT TARGET cistern-python OR NOT TARGET cistern-program)
  return()
endif()

set(CISTERN_TEST_NODE_MODULES "" CACHE PATH
    "A node_modules directory with jsfive; the test that needs it is skipped without")

foreach(name commits other_readers old_forms)
  cistern_add_run(readback.${name}
    COMMAND "${CISTERN_PYTHON}" -B -m pytest -q --color=no -p no:cacheprovider --basetemp=files
            "${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py"
    ENVIRONMENT "PYTHONPATH=$<TARGET_FILE_DIR:cistern-python>/.." PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
                CISTERN=$<TARGET_FILE:cistern-program>
                "CISTERN_TEST_NODE_MODULES=${CISTERN_TEST_NODE_MODULES}")
endforeach()
