# What a commit accepts can be read back, by Cistern and by others. The Python package writes it.

if(NOT TARGET cistern-python OR NOT TARGET cistern-program)
  return()
endif()

set(environment ENVIRONMENT CISTERN=$<TARGET_FILE:cistern-program> PYTEST_ADDOPTS=--basetemp=files)
cistern_add_pytest(readback.commits FILES test_commits.py ${environment})
cistern_add_pytest(readback.old_forms FILES test_old_forms.py NEEDS data ${environment})
cistern_add_pytest(readback.other_readers FILES test_other_readers.py APART jsfive
  ${environment} "CISTERN_TEST_NODE_MODULES=${CISTERN_TEST_NODE_MODULES}")
