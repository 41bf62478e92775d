"""headers.py INCLUDE_DIRECTORY PROGRAM COMPILER FLAG...: what must compile, and what must not."""

import subprocess
import sys
from pathlib import Path

include, program, *compiler = sys.argv[1:]


def compile_only(standard, *arguments):
    return subprocess.run([*compiler, f"-std=c++{standard}", "-fsyntax-only", "-Wall", "-Wextra",
                           "-Wpedantic", "-Werror", f"-I{include}", "-xc++", *arguments],
                          capture_output=True, text=True, check=False)


headers = sorted(Path(include, "splash").rglob("*.hpp"))
assert len(headers) >= 29, headers
for header in headers:
    alone = compile_only(11, "-include", str(header), "/dev/null")
    assert alone.returncode == 0, alone.stderr

for standard in (14, 17, 20):
    whole = compile_only(standard, program)
    assert whole.returncode == 0, whole.stderr

assert "1 to 6 members" in compile_only(11, "-DTOO_MANY_MEMBERS", program).stderr
