add_subdirectory(bench)
add_subdirectory(cistern)
add_subdirectory(classic)
