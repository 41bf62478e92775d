"""Checks that cover every function that the C headers declare.

usage: declarations.py HEADERS null-calls OUTPUT.c   Writes calls with all arguments null or 0.
       declarations.py HEADERS exports NM LIBRARY    Compares the library's symbols with them.
"""

import pathlib
import re
import subprocess
import sys

# These take no pointer that must be there.
CANNOT_FAIL = {"cistern_error_message", "cistern_error_rank", "cistern_version",
               "cistern_set_warning_handler"}


def declared(directory):
    """The number of parameters of each function."""
    text = "".join(path.read_text() for path in sorted(pathlib.Path(directory).glob("*.h")))
    found = re.findall(r"^(?:int|const char\*) (cistern_\w+)\(([^)]*)\);", text, re.MULTILINE)
    assert len(found) > 100
    return {name: parameters.count(",") + 1 for name, parameters in found}


def write_null_calls(functions, output):
    calls = [f'    FAILS({name}({", ".join("0" * count)}), CISTERN_ERROR_USAGE, "");'
             for name, count in functions.items() if name not in CANNOT_FAIL]
    lines = ['#include "check.h"', "void test_null_calls(void) {", *calls, "}", ""]
    pathlib.Path(output).write_text("\n".join(lines))


def check_exports(functions, nm, library):
    symbols = subprocess.check_output([nm, "-D", "--defined-only", library], text=True)
    difference = {line.split()[-1] for line in symbols.splitlines()} ^ set(functions)
    assert not difference, f"either declared or exported, but not both: {sorted(difference)}"


if __name__ == "__main__":
    task = {"null-calls": write_null_calls, "exports": check_exports}[sys.argv[2]]
    task(declared(sys.argv[1]), *sys.argv[3:])
