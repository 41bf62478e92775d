#!/usr/bin/env python3
"""Describes the domains in libSplash files as XDMF, by way of `cistern xdmf --splash`."""

import argparse
import glob
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", help="an HDF5 file; with -t, also the base name of a series")
    parser.add_argument("-o", dest="output", metavar="NAME", help="the output, ending in .xmf")
    parser.add_argument("-t", "--time", action="store_true", help="take all of <base>_*.h5")
    parser.add_argument("--fullpath", action="store_true", help="refer to files by absolute path")
    parser.add_argument("--no_splitgrid", action="store_true",
                        help="write one file, not <stem>_grid.xmf and <stem>_poly.xmf")
    parser.add_argument("-v", "--verbose", action="store_true", help="trace the datasets")
    arguments = parser.parse_args()
    if arguments.output is not None and not arguments.output.endswith(".xmf"):
        parser.exit(1, f"{parser.prog}: the output must end in .xmf: {arguments.output}\n")
    return arguments


def find_cistern() -> str:
    """Prefers the program of this installation. The script lies in bin or in share/pyshared."""
    here = Path(__file__).resolve().parent
    places = [str(here), str(here.parent.parent / "bin"), *os.get_exec_path()]
    program = shutil.which("cistern", path=os.pathsep.join(places))
    if program is None:
        sys.exit("splash2xdmf.py: cannot find the program cistern")
    return program


def main() -> int:
    arguments = parse_arguments()
    if arguments.time:
        stem = re.sub(r"_[^_/]*\.h5$", "", arguments.file)
        wanted = stem + "_*.h5"
        inputs = sorted(glob.glob(glob.escape(stem) + "_*.h5"))
    else:
        stem = re.sub(r"\.h5$", "", arguments.file)
        wanted = arguments.file
        inputs = [wanted] if os.path.isfile(wanted) else []
    if not inputs:
        sys.exit(f"splash2xdmf.py: there is no file {wanted}")

    flags = {"--split": not arguments.no_splitgrid, "--full-paths": arguments.fullpath,
             "--verbose": arguments.verbose}
    command = [find_cistern(), "xdmf", "--splash", f"--output={arguments.output or stem + '.xmf'}",
               *(flag for flag, is_set in flags.items() if is_set), "--", *inputs]
    return 0 if subprocess.run(command, check=False).returncode == 0 else 1


if __name__ == "__main__":
    sys.exit(main())
