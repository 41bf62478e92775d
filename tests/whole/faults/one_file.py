"""What one_file.hpp has Python do."""

import pathlib

import h5py
import numpy as np


def check_expectations(path):
    notes = list(pathlib.Path(path).parent.glob("*.expected"))
    assert notes
    for note in notes:
        found = {}

        def add(name, item):
            if isinstance(item, h5py.Dataset):
                values = item[...].ravel()
                weights = 2 * np.arange(values.size, dtype="u8") + 1
                found[name] = str((values.size + int((weights * values).sum())) % 2**64)

        if note.suffixes[0] == ".killed":  # Opening it for writing must do no harm either.
            try:
                h5py.File(note.with_suffix(""), "r+").close()
            except OSError:
                continue
        with h5py.File(note.with_suffix(""), "r") as file:
            file["data"].visititems(add)
        assert found == dict(line.split() for line in note.read_text().splitlines()), note
