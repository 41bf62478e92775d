"""Compares the decoder with libhdf5.

Usage: compare.py DUMP_PROGRAM generated|data
"""
import json
import os
import pathlib
import subprocess
import sys
import traceback

import expected
import generate

SKIPPED = 77
NEVER_CLOSED = "test_byteshuffle_compressed_datasets_latest.hdf5"


def differences(found, wanted, where):
    if isinstance(found, list) and isinstance(wanted, list) and len(found) == len(wanted):
        name = found[0][:80] if found and isinstance(found[0], str) else ""
        for index, (one, other) in enumerate(zip(found, wanted)):
            yield from differences(one, other, f"{where} {name}[{index}]")
    elif wanted is not ... and not wanted == found:
        yield f"{where}: decoded {found!r:.300}, but libhdf5 has {wanted!r:.300}"


def compare(program, path):
    done = subprocess.run([program, path], capture_output=True, timeout=120)
    if done.returncode != 0:
        return [f"{path}: {done.stderr.decode(errors='replace')}"]
    try:
        with expected.describe_file(path) as wanted:
            return list(differences(json.loads(done.stdout), wanted, str(path)))[:5]
    except Exception:
        return [f"{path}: {traceback.format_exc(-3)}"]


def main(program, which):
    if which == "generated":
        paths = generate.write_all(pathlib.Path.cwd())
    else:
        paths = [path for path in sorted(pathlib.Path(os.environ["CISTERN_TEST_DATA"]).rglob("*"))
                 if path.suffix in (".h5", ".hdf5", ".nc", ".sub") and path.name != NEVER_CLOSED
                 and not expected.is_too_new(path.name)]
    problems = [problem for path in paths for problem in compare(program, path)]
    print(*problems, f"{len(paths)} files, {len(problems)} differences", sep="\n")
    return 1 if problems else 0 if paths else SKIPPED


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
