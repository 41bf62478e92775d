"""One function for each task of docs/python.md: `mpirun -n 3 python3 tasks.py`."""

import numpy as np
from mpi4py import MPI

import cistern
from cistern import mesh

comm = MPI.COMM_WORLD
rank, ranks = comm.rank, comm.size


def write_fields(step: cistern.Writer) -> None:
    padded = np.ones((4 + 2, 6 + 2))
    interior = padded[1:-1, 1:-1]
    tile = cistern.tiled((ranks, 1))
    step.write("fields/T", interior, tile, dimensions=("y", "x"), attrs={"units": "K"})
    step.write("fields/p", interior, cistern.placed((4 * ranks, 6), (4 * rank, 0)))
    step.write("fields/rho", interior, tile.at((ranks - 1 - rank, 0)))

    step.write("small/T", interior, tile, store_as=np.float32, tolerance=1e-3, compression="zstd")
    step.write_slice("small/row", interior, tile, {0: 2})  # The whole field's [2, :].
    step.write_coarsened("small/mean", interior, tile, (2, 3))


def write_particles(step: cistern.Writer) -> None:
    atoms = np.zeros(5 + rank, [("id", np.uint64), ("position", np.float32, 3)])
    step.put("atoms", atoms)  # One dataset of structures.
    step.put("particles/id", atoms["id"])  # Or one member.
    step.put("particles/position", atoms["position"], copy=False)  # Borrowed until the commit.
    step.put("energy", 1.5)  # A dataset without axes.
    step.set_time(0.25, "s")


def write_unstructured(step: cistern.Writer) -> None:
    ids = 2 * rank + np.arange(4)  # A strip with one quadrilateral on each rank.
    xy = np.column_stack([ids // 2, ids % 2]).astype(float)
    nodes = cistern.indexed(2 * ranks + 2, ids).shared()
    cells = mesh.Cells.of_type(mesh.CellType.QUAD, [ids[[0, 2, 3, 1]]])
    strip = mesh.Unstructured("strip", nodes, cells)
    strip.write(step, xy)
    strip.put_point_field(step, "velocity", 0.5 * xy)
    strip.put_cell_field(step, "pressure", [1e5])


def write_adaptive(step: cistern.Writer) -> None:
    grid = mesh.AmrGrid(origin=(0, 0), spacing=(0.1, 0.1), ratios=[2], unit="m")
    patches = [mesh.Patch(0, (0, 8 * rank), (4, 8)), mesh.Patch(1, (2, 16 * rank), (4, 6))]
    rho = [np.ones((ny + 4, nx + 4)) for _, _, (ny, nx) in patches]
    mesh.AmrWriter(step, "amr", grid, patches).put("rho", rho, ghosts=2)


def restart(series: cistern.Collector) -> None:
    def load(file: cistern.Reader) -> None:
        stored = file["fields/T"]
        mine = stored.share((0, 0))  # Slices for this rank's tile.
        padded = np.zeros([part.stop - part.start + 2 for part in mine])
        stored.read_into(padded[1:-1, 1:-1], mine)
        atoms = file["atoms"][file["atoms"].share()]
        print(f"rank {rank} has {padded.sum()} K in all, and {len(atoms)} atoms")

    iteration = series.restore(load)  # None if there is nothing to restart from.
    assert iteration is not None

    file = series.read(iteration)
    part = mesh.read_share(file, "strip")
    velocity = np.empty((len(part.node_ids), 2))
    series.read_into(file["velocity"], velocity, part.node_rows)

    amr = mesh.AmrReader(file, "amr")
    rho = {amr.patches[patch]: amr.read("rho", patch) for patch in amr.share()}
    assert len(rho) == 2 and np.array_equal(velocity, 0.5 * part.points)


def read() -> None:
    series = cistern.Series("out/tasks")
    for iteration, file in series.items():
        print(iteration, file.attrs["time"], list(file["fields"]))

    field = series[1]["fields/T"]  # Nothing is read yet.
    print(field.shape, field.dtype, field.attrs["units"])
    print(field[-1, ::-2], field[[0, 3], 1:4], np.mean(field))
    print(series[1]["atoms"]["position"], field.astype(np.int16)[0])


def fail_together(series: cistern.Collector) -> None:
    try:
        with series.begin(2) as step:
            step.write("x", [[1, 2], [3]] if rank == ranks - 1 else [[1, 2]])
    except cistern.UsageError as error:  # On every rank, and the collector stays usable.
        print(f"rank {rank} has learnt that rank {error.rank} failed: {error.message}")


with cistern.Collector(comm, "out/tasks", "create", keep_last=3,
                       datasets=[{"pattern": "particles/*", "compression": "zstd"}]) as out:
    with out.begin(1) as writer:
        write_fields(writer)
        write_particles(writer)
        write_unstructured(writer)
        write_adaptive(writer)
    restart(out)
    fail_together(out)
if rank == 0:
    read()
