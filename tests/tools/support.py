"""What the tests of the cistern program share."""

import json
import os
import subprocess
import tempfile
import unittest
from contextlib import contextmanager
from pathlib import Path

import h5py
import numpy as np

PROGRAM = os.environ["CISTERN"]

ODD_NAMES = ["a b", "it's \"q\"", "a&b<c>", "поле", "電場", "-dash", "100%"]


@contextmanager
def iteration(step, base="out/sim", digits=0):
    """The group of a new iteration, in a file of its own."""
    Path(base).parent.mkdir(parents=True, exist_ok=True)
    with h5py.File(f"{base}_{step:0{digits}}.h5", "w") as file:
        yield file.create_group(f"data/{step}")


def set_mesh(record, labels, spacing, offset, unit=1.0):
    record.attrs.update(geometry=np.bytes_("cartesian"), dataOrder=np.bytes_("C"),
                        axisLabels=np.array(list(labels), "S"), gridSpacing=spacing,
                        gridGlobalOffset=offset, gridUnitSI=unit)


def constant(group, name, value, shape):
    group.create_group(name).attrs.update(value=value, shape=np.array(shape, "u8"), unitSI=1.0)


def rows(*columns):
    return np.stack([np.ravel(each) for each in np.broadcast_arrays(*columns)], axis=1)


def close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=1e-12)


def write_unstructured(group, points, cells):
    """The group `mesh`. Each cell is its VTK type and its nodes."""
    mesh = group.create_group("mesh")
    mesh.attrs.update(mesh_type=np.bytes_("unstructured"), axes=3)
    mesh.update(points=points, types=np.array([kind for kind, _ in cells], "u1"),
                offsets=np.cumsum([0] + [len(nodes) for _, nodes in cells]),
                connectivity=np.concatenate([nodes for _, nodes in cells]))


def write_field(group, name, centering, values):
    group[name] = values
    group[name].attrs.update(mesh=np.bytes_("mesh"), centering=np.bytes_(centering))


def write_amr(group, origin, spacing, levels, **fields):
    """The group `amr`, refined by 2. Each level lists its patches as offset and shape.

    A field is a function of the level and of the coordinates of the cells' centres.
    """
    amr = group.create_group("amr")
    amr.attrs.update(mesh_type=np.bytes_("amr"), levels=len(levels), origin=origin, spacing=spacing,
                     refinement_ratios=np.full((len(levels) - 1, len(origin)), 2, "u8"),
                     unit=np.bytes_("m"))
    for level, patches in enumerate(levels):
        boxes, centres = np.zeros((len(patches), 6), "i4"), [np.empty((0, len(origin)))]
        for box, (offset, shape) in zip(boxes, patches):
            box[:2 * len(shape)] = rows(offset, np.add(offset, shape) - 1)[::-1].ravel()
            cells = rows(*np.indices(shape)) + offset
            centres.append(origin + (cells + 0.5) * spacing / 2**level)
        amr[f"level_{level}/boxes"] = boxes
        for name, field in fields.items():
            amr[f"level_{level}/cell_data/{name}"] = field(level, *np.concatenate(centres).T)


def damage(path, dataset):
    """Flips a bit in the middle of a dataset's last chunk."""
    with h5py.File(path) as file:
        handle = file[dataset].id
        chunk = handle.get_chunk_info(handle.get_num_chunks() - 1)
    data = bytearray(Path(path).read_bytes())
    data[chunk.byte_offset + chunk.size // 2] ^= 4
    Path(path).write_bytes(data)


class Case(unittest.TestCase):
    """Runs in an empty directory."""

    def setUp(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(directory.name)

    def cistern(self, *words, status=0, ranks=0, program=PROGRAM, **options):
        launcher = [os.environ["CISTERN_TEST_MPIEXEC"], "-n", str(ranks)] if ranks else []
        result = subprocess.run([*launcher, program, *map(str, words)], capture_output=True,
                                encoding="utf-8", timeout=120, **options)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result

    def json(self, *words, **options):
        text = self.cistern(words[0], "--json", *words[1:], **options).stdout
        return json.loads(text, parse_constant=self.fail)

    def fails(self, *words, saying, status=2, **options):
        """Expects one line on standard error, with each of the parts in `saying`."""
        lines = self.cistern(*words, status=status, **options).stderr.splitlines()
        self.assertEqual(len(lines), 1, lines)
        for part in ["cistern: ", *saying]:
            self.assertIn(part, lines[0])

    def assert_equal(self, actual, expected):
        np.testing.assert_array_equal(actual, expected)
