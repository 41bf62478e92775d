# Damage is an error and never a value, and it stays where it is. The Python package writes the files.
if(NOT TARGET cistern-python OR NOT TARGET cistern-program)
  return()
endif()

foreach(name everywhere other_programs series program)
  cistern_add_run(damage.${name}
    COMMAND "${CISTERN_PYTHON}" -B -m pytest -q --color=no -p no:cacheprovider --basetemp=files
            "${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py"
    ENVIRONMENT "PYTHONPATH=$<TARGET_FILE_DIR:cistern-python>/.." PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
                CISTERN=$<TARGET_FILE:cistern-program>
                "CISTERN_TEST_PYTHONS=${CISTERN_PYTHON}:${CISTERN_TEST_CONDA_PYTHON}:${CISTERN_TEST_OPENPMD_PYTHON}")
endforeach()
