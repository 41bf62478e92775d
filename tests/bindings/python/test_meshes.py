"""Unstructured and adaptive meshes, and openPMD. Where there are several ranks, one has nothing."""

import numpy as np
import pytest

import cistern
from cistern import mesh, openpmd


def test_an_unstructured_mesh(comm, out, name, judge):
    # A strip of nodes in pairs, with a quadrilateral and a triangle on each rank but rank 1.
    owners = [rank for rank in range(comm.size) if rank != 1]
    points = np.array([(node // 2, node % 2) for node in range(2 * len(owners) + 2)], float)
    if comm.rank in owners:
        ids = 2 * owners.index(comm.rank) + np.array([3, 0, 2, 1])
        cells = mesh.Cells([mesh.CellType.QUAD, mesh.CellType.TRIANGLE], [0, 4, 7],
                           ids[[1, 2, 0, 3, 1, 2, 0]].astype("u2"))
    else:
        ids, cells = np.empty(0, int), mesh.Cells.of_type(mesh.CellType.QUAD, [])
    strip = mesh.Unstructured("strip", cistern.indexed(len(points), ids).shared(), cells)
    with out.begin(0) as step:
        strip.write(step, np.asfortranarray(points[ids]), compression="gzip")
        strip.put_point_field(step, "v", (points[ids].astype(">f4"))[:, ::-1])
        strip.put_cell_field(step, "p", np.full(len(cells.types), comm.rank))
    file = judge(0)
    assert np.array_equal(file["strip/points"], np.pad(points, ((0, 0), (0, 1))))
    assert file["strip/types"][:].tolist() == [9, 5] * len(owners)
    assert file["strip/connectivity"][:7].tolist() == [0, 2, 3, 1, 0, 2, 3]
    assert np.array_equal(file["v"], points[:, ::-1])

    reader = out.read(0)
    assert mesh.list_meshes(reader) == {"strip": "unstructured"}
    assert mesh.describe_unstructured(reader, "strip") == (len(points), 2 * len(owners), 2, ["v"],
                                                           ["p"])
    part = mesh.read_share(reader, "strip")
    v, p = np.empty(part.points.shape), np.empty(len(part.cells.types), int)
    out.read_into(reader["v"], v[:, ::-1], part.node_rows)
    reader["p"].read_into(p, part.cell_rows)
    assert np.array_equal(v, part.points) and np.array_equal(v, points[part.node_ids])
    assert np.array_equal(part.node_ids[part.local_connectivity], part.cells.connectivity)
    assert np.array_equal(np.concatenate(comm.allgather(p)), np.repeat(owners, 2))
    assert mesh.read_cells(cistern.Series(name)[0], "strip", [1]).node_ids.tolist() == [0, 2, 3]


def test_a_moving_mesh(comm, out, judge):
    ids = np.arange(0 if comm.rank == 1 else 2) + 2 * comm.rank
    lines = mesh.Unstructured("m", cistern.indexed(2 * comm.size, ids),
                              mesh.Cells.of_type(mesh.CellType.LINE, ids.reshape(-1, 2)))
    xy = np.stack([ids, -ids], axis=1).astype(float)
    with out.begin(0) as step:
        lines.write(step, x=xy[:, 0], y=xy[:, 1])
    with out.begin(1) as step:
        lines.write(step, x=xy[:, 0] + 1, y=xy[:, 1].astype("f4"), cells_from=0)
    with out.begin(2) as step:
        lines.write(step, xy + (2, 0), cells_from=1)
    for number in range(3):
        part = mesh.read_share(out.read(number), "m")
        assert np.array_equal(part.points, np.c_[part.node_ids + number, -part.node_ids])
    assert judge(2).get("m/connectivity", getlink=True).filename == "sim_0.h5"
    for wrong in {}, {"y": ids}, {"x": ids, "z": ids}, {"points": xy, "x": ids}:
        with pytest.raises(cistern.UsageError, match="either points"), out.begin(3) as step:
            lines.write(step, **wrong)


def values_of(patch):
    cells = np.indices(patch.shape) + np.reshape(patch.offset, (2, 1, 1))
    return np.moveaxis(cells, 0, -1) + 0.5 * patch.level


def test_an_adaptive_mesh(comm, out, judge):
    grid = mesh.AmrGrid((0, -1), (0.5, 0.25), [(2, 4)], "m")
    patches = [] if comm.rank == 1 else [mesh.Patch(1, (2, 32 * comm.rank), (3, 5)),
                                         mesh.Patch(0, (0, 8 * comm.rank), (4, 7))]
    with out.begin(0) as step:
        amr = mesh.AmrWriter(step, "amr", grid, patches)
        amr.put("v", (values_of(patch) for patch in patches), unit="m/s")
        amr.put("x", [np.asfortranarray(np.pad(values_of(patch)[..., 1], ((1, 1), (2, 2))))
                      for patch in patches], ghosts=(1, 2), compression="gzip")
    stored = mesh.AmrReader(out.read(0), "amr")
    assert stored.grid == ([0, -1], [0.5, 0.25], [(2, 4)], "m")
    assert stored.fields == {"v": (float, 2, "m/s"), "x": (float, 1, "")}
    assert stored.patches == sorted(sum(comm.allgather(patches), []))
    assert sorted(sum(comm.allgather(stored.share()), [])) == list(range(len(stored.patches)))
    for index, patch in enumerate(stored.patches):
        assert np.array_equal(stored.read("v", index), values_of(patch))
        padded = np.zeros(np.add(patch.shape, 2), "f4")
        stored.read_into("x", index, padded[1:-1, 1:-1])
        assert np.array_equal(padded, np.pad(values_of(patch)[..., 1], 1))
    assert stored.meeting((0, -1), (0.1, -0.9)) == [0]
    assert stored.overlapping(mesh.Patch(1, (2, 0), (1, 1))) == [len(stored.patches) // 2]
    level = next(path for path in out.read(0).datasets() if path.endswith("/x"))
    assert np.array_equal(judge(0)[level][:28], values_of(stored.patches[0])[..., 1].ravel())
    with pytest.raises(cistern.NotFoundError, match="'y'"):
        stored.read("y", 0)


def test_openpmd(comm, out, judge):
    grid = openpmd.Grid([openpmd.Axis("y", 0.5, -1, 0.25), openpmd.Axis("x", 2)], unit_si=1e-6)
    tesla = openpmd.Quantity(mass=1, time=-2, current=-1, unit_si=3, time_offset=0.5)
    x = comm.rank + np.linspace(0, 0.9, 0 if comm.rank == 1 else 4)
    with out.begin(5) as step:
        openpmd.describe_iteration(step, 2.5, 0.5, 1e-15, author="Ada")
        openpmd.put_mesh(step, "B/x", np.full((2, 3), comm.rank), cistern.tiled((1, comm.size)),
                         grid, tesla)
        openpmd.put_constant_mesh(step, "B/y", 0.5, (2, 3 * comm.size), grid, tesla)
        ions = openpmd.Species(step, "ions", len(x), 1e-6)
        ions.put_position("x", x.astype(">f8"))
        ions.put("weight", 2 * x, store_as="f4")
        ions.put_constant("mass", 1.0, openpmd.Quantity(mass=1))
        ions.write_patches([openpmd.Patch(len(x), {"x": (comm.rank, comm.rank + 1)})])
    file = judge(5)
    record = file["meshes/B"].attrs
    assert (file.attrs["timeUnitSI"], file.file.attrs["author"]) == (1e-15, b"Ada")
    assert record["unitDimension"].tolist() == [0, 1, -2, -1, 0, 0, 0]
    assert (record["gridSpacing"].tolist(), record["gridUnitSI"]) == ([0.5, 2], 1e-6)
    assert record["gridGlobalOffset"].tolist() == [-1, 0] and record["timeOffset"] == 0.5
    assert file["meshes/B/x"].attrs["unitSI"] == 3 and file["meshes/B/x"][1, -1] == comm.size - 1

    reader = out.read(5)
    assert np.array_equal(openpmd.mesh_component(reader, "B/y"), np.full((2, 3 * comm.size), 0.5))
    position = openpmd.species_component(reader, "ions", "position/x")
    near = openpmd.rows_near(reader, "ions", {"x": (comm.rank, comm.rank + 0.5)})
    assert [value for rows in near for value in position[rows]] == x.tolist()
    assert openpmd.species_component(reader, "ions", "mass").shape == position.shape
