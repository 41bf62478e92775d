# languages.py loads this library, and so times all four languages on the same arrays.
add_library(cistern-bench-languages MODULE fields.c fields.cpp fields.f90)
target_link_libraries(cistern-bench-languages PRIVATE Cistern::Cistern Cistern::C cistern-fortran-program)
