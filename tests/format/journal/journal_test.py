"""What journal_test.cpp has Python do."""

import os
import subprocess

import h5py
import numpy as np


def check_that_tools_refuse(path):
    for command in (["h5dump", "-H"], ["h5clear", "-s"], ["ncdump", "-h"]):
        assert subprocess.run([*command, path], capture_output=True).returncode != 0, command


def move_and_replace(path):
    os.rename(path, os.path.dirname(path) + "/moved.h5")
    with h5py.File(path, "w") as f:
        f["data/5/x"] = np.array([9], "u8")
