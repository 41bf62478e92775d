# Damage is an error and never a value, and it stays where it is. The Python package writes the files.

if(NOT TARGET cistern-python OR NOT TARGET cistern-program)
  return()
endif()

set(environment ENVIRONMENT CISTERN=$<TARGET_FILE:cistern-program> PYTEST_ADDOPTS=--basetemp=files)
cistern_add_pytest(damage.everywhere FILES test_everywhere.py ${environment})
cistern_add_pytest(damage.series FILES test_series.py ${environment})
cistern_add_pytest(damage.program FILES test_program.py APART data ${environment})
cistern_add_pytest(damage.other_programs FILES test_other_programs.py
  ${environment} "CISTERN_TEST_PYTHONS=${CISTERN_PYTHON}")
cistern_add_pytest(damage.newer_programs FILES test_other_programs.py NEEDS conda openpmd
  ${environment} "CISTERN_TEST_PYTHONS=${CISTERN_TEST_CONDA_PYTHON}:${CISTERN_TEST_OPENPMD_PYTHON}")
