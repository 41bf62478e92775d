"""Ordinary files of every feature and form, for other readers to judge."""

import pathlib
import subprocess

import numpy as np
from mpi4py import MPI

import cistern
from cistern import mesh, openpmd

NOISE = np.random.default_rng(1).random(3000)


def plain(step):
    for dtype in "i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8 S3 c16 ?".split():
        step.write(f"types/{dtype}", np.arange(6).reshape(2, 3).astype(dtype))
    step.write("scalar", np.float64(2.5))
    step.write("empty", np.ones((0, 3)))
    step.write("größe/" + "n" * 300, NOISE[:5])
    step.write("tiles", NOISE.reshape(50, 60), chunks=[4, 7])
    step.write("rows", NOISE[:10], resizable=True)


def attributes(step):
    for count in 8, 9, 12, 33, 200:
        values = {f"a{k}": k for k in range(count)}
        step.write(f"dataset{count}", NOISE[:3], attrs=values)
        for name, value in values.items():
            step.set_attribute(f"group{count}", name, value)
    for name, value in dict(flag=True, text="größe", texts=["a", "bc"], real=0.1,
                            long=NOISE[:900]).items():
        step.set_attribute("", name, value)
        step.set_file_attribute(name, value)


def links(step):
    for count in 8, 9, 300:
        for k in range(count):
            step.put(f"group{count}/d{k}", NOISE[k:k + 2])


def dimensions(step):
    step.write("T", NOISE[:6].reshape(2, 3), dimensions=["y", "x"], attrs={"units": "K"})
    step.write("x", NOISE[:3])


def filters(step):
    random_bytes = np.random.default_rng(2).integers(256, size=70000, dtype="u1")
    for name, values in dict(few=NOISE[:20], noise=random_bytes, ones=np.ones(999),
                             zeros=np.zeros(99)).items():
        step.write(name, values, compression="gzip")
        step.write(name + "6", values, compression="gzip:6")
    step.write("history", NOISE[:5], compression="gzip", resizable=True, chunks=[8])
    for start in 5, 7, 9:
        step.write("history", NOISE[start:start + 2])
    step.write("cut", NOISE[:20], compression="gzip", resizable=True, chunks=[8])
    step.resize("cut", [13])


def open_pmd(step):
    grid = openpmd.Grid([openpmd.Axis("y", 0.5), openpmd.Axis("x", 2)])
    openpmd.describe_iteration(step, 2.5, author="Ada", software="test", software_version="1")
    openpmd.put_mesh(step, "rho", NOISE[:6].reshape(2, 3), None, grid)
    openpmd.put_mesh(step, "B/x", NOISE[:6].reshape(2, 3), None, grid)
    openpmd.put_constant_mesh(step, "B/y", 0.5, (2, 3), grid)
    ions = openpmd.Species(step, "ions", 4)
    ions.put_position("x", NOISE[:4])
    ions.put("weight", NOISE[:4], store_as="f4", significant_bits=9)
    ions.put_constant("mass", 1.0)
    ions.write_patches([openpmd.Patch(4, {"x": (0, 1)})])


def meshes(step):
    patches = [mesh.Patch(level, (0, 0), (4, 4)) for level in range(3)]
    grid = mesh.AmrGrid((0, 0), (1, 1), [(2, 4), (2, 2)], "m")
    mesh.AmrWriter(step, "amr", grid, patches).put("rho", [NOISE[:16].reshape(4, 4)] * 3)
    ids = np.arange(4)
    strip = mesh.Unstructured("strip", cistern.indexed(4, ids),
                              mesh.Cells.of_type(mesh.CellType.QUAD, [ids]))
    strip.write(step, NOISE[:8].reshape(4, 2))
    strip.put_point_field(step, "v", NOISE[:4])


FEATURES = plain, attributes, links, dimensions, filters, open_pmd, meshes


def commit(name, number, fill, access="create", **options):
    with cistern.Collector(MPI.COMM_SELF, name, access, **options) as out:
        with out.begin(number) as step:
            fill(step)


def more(step):
    step.write("more", NOISE[:7], attrs={"unit": "m"})
    step.set_attribute("", "changed", 1)


def write_all(directory: pathlib.Path, program: str) -> dict[str, list[pathlib.Path]]:
    """The files of each form. libhdf5 has no part in those that are `new` or `checksum`."""
    forms = {form: [] for form in ("new", "checksum", "changed", "one_file", "mpio", "repacked")}
    for feature in FEATURES:
        name = {form: directory / f"{form}-{feature.__name__}" for form in forms}
        commit(name["new"], 0, feature)
        commit(name["checksum"], 0, feature, checksum=True)
        commit(name["changed"], 0, feature)
        commit(name["changed"], 0, more, "append")
        for number in 0, 1:
            commit(f"{name['one_file']}.h5", number, feature, "append")
        if feature is not filters:  # Parallel HDF5 has them only from 1.14 on.
            commit(name["mpio"], 0, feature, engine="mpio")
        commit(name["repacked"], 0, feature)
    subprocess.run([program, "repack", "-c", "gzip", *directory.glob("repacked-*.h5")], check=True)
    return {form: sorted(directory.glob(f"{form}-*.h5")) for form in forms}
