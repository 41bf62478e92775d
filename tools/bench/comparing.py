"""What reading.py and writing.py share: the peers, timing in turns, and the command line."""

import argparse
import contextlib
import gc
import importlib
import json
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

import h5py
import numpy as np
from mpi4py import MPI

import cistern
from fields import smooth_fields

Row = dict[str, Any]
Methods = dict[str, Callable[[], Any]]
ATTRIBUTES = {f"attribute{index}": index + 0.5 for index in range(4)}


def if_installed(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError:
        return None


adios2 = if_installed("adios2.bindings")  # Its classes cost less than `Stream` and `FileReader`.
tensorstore = if_installed("tensorstore")


@contextlib.contextmanager
def adios2_file(path: Path, mode: str) -> Iterator[tuple[Any, Any]]:
    """Its `IO` and its `Engine`. Without statistics, there is less metadata to read."""
    adios = adios2.ADIOS()
    io = adios.DeclareIO("bench")
    io.SetEngine("BP5")
    io.SetParameter("StatsLevel", "0")
    engine = io.Open(f"{path}.bp", getattr(adios2.Mode, mode))
    yield io, engine
    engine.Close()


def write(path: Path, steps: list[dict[str, Any]], attributes: dict[str, float],
          **options: Any) -> None:
    with cistern.Collector(MPI.COMM_SELF, path, "create", **options) as out:
        for number, arrays in enumerate(steps):
            with out.begin(number) as step:
                for name, array in arrays.items():
                    step.put(name, array, attrs=attributes, copy=False)


def write_adios2(path: Path, steps: list[dict[str, Any]], attributes: dict[str, float]) -> None:
    with adios2_file(path, "Write") as (io, engine):
        variables = {name: io.DefineVariable(name, part, part.shape, [0] * part.ndim, part.shape)
                     for name, part in steps[0].items()}
        for name in variables:
            for key, value in attributes.items():
                io.DefineAttribute(key, np.array(value), name)
        for arrays in steps:
            engine.BeginStep()
            for name, array in arrays.items():
                engine.Put(variables[name], array)
            engine.EndStep()


def get_later(io: Any, engine: Any, name: str) -> Any:
    """An array that ADIOS2 fills, together with all others, at the latest when the file closes."""
    variable = io.InquireVariable(name)
    array = np.empty(variable.Shape(), np.float32)
    engine.Get(variable, array, adios2.Mode.Deferred)
    return array


def write_h5py(path: Path, arrays: dict[str, Any], attributes: dict[str, float],
               compression: str = "none") -> None:
    """As iteration 0 of the series `path`, in the chunks that h5py chooses."""
    filters = {"none": {}, "gzip": {"compression": "gzip", "compression_opts": 1, "shuffle": True}}
    with h5py.File(f"{path}_0.h5", "w", libver="latest") as file:
        group = file.create_group("data/0")
        for name, array in arrays.items():
            group.create_dataset(name, data=array, **filters[compression]).attrs.update(attributes)


def open_zarr(path: Path, name: str, metadata: Any = None, **options: Any) -> Any:
    """Without the sync of each chunk that TensorStore does by default, and no other library."""
    spec = {"driver": "zarr", "kvstore": f"file://{path}.zarr/{name}/", "metadata": metadata or {},
            "context": {"file_io_sync": False}}
    return tensorstore.open(spec, **options).result()


def write_zarr(path: Path, arrays: dict[str, Any], compression: str, chunks: Any = None) -> None:
    """By default in the chunks that TensorStore chooses. Its one way to shuffle is Blosc."""
    codec = {"none": None, "gzip": "zlib", "zstd": "zstd"}[compression]
    metadata = {"compressor": codec and {"id": "blosc", "cname": codec, "clevel": 1, "shuffle": 1},
                **({"chunks": chunks} if chunks else {})}
    pending = [open_zarr(path, name, metadata, create=True, dtype=array.dtype, shape=array.shape)
               .write(array, can_reference_source_data_indefinitely=True)
               for name, array in arrays.items()]
    for writing in pending:
        writing.result()


class Bench:
    def __init__(self, arguments: argparse.Namespace, path: Path) -> None:
        self.arguments = arguments
        self.path = path
        self.first_file = f"{path}_0.h5"

    def scaled(self, count: int) -> int:
        return max(2, round(count * float(self.arguments.scale)))

    def make_field(self) -> Any:
        return smooth_fields(1, (self.scaled(512), 256, 384), 0)[0]

    def make_columns(self) -> dict[str, Any]:
        values = np.random.default_rng(0).random((self.scaled(5000), 400), np.float32)
        return {f"column{index}": row for index, row in enumerate(values)}

    def compare(self, methods: Methods, is_right: Callable[[str, Any], object], repeats: int = 9,
                before: Callable[[], object] = lambda: None) -> list[Row]:
        """The methods take turns. One that has used a second is not repeated."""
        seconds: dict[str, list[float]] = {name: [] for name in methods}
        for _ in range(self.arguments.repeats or repeats):
            for name, method in methods.items():
                if sum(seconds[name]) > 1:
                    continue
                before()
                gc.collect()
                start = time.perf_counter()
                result = method()
                seconds[name].append(time.perf_counter() - start)
                if len(seconds[name]) == 1 and not is_right(name, result):
                    raise SystemExit(f"{name}: the values are wrong")
                del result
        return [{"method": name, "seconds": runs, "lower_quartile": np.quantile(runs, 0.25)}
                for name, runs in seconds.items()]


SomeBench = TypeVar("SomeBench", bound=Bench)


def run(parser: argparse.ArgumentParser, phase: str, bench: type[SomeBench],
        subjects: Mapping[str, Callable[[SomeBench], list[Row]]]) -> None:
    parser.add_argument("--subjects", nargs="+", choices=subjects, default=list(subjects))
    parser.add_argument("-d", "--directory", default=".", help="where to make a scratch directory")
    parser.add_argument("-r", "--repeats", type=int, help="default: 5 to 9, by subject")
    parser.add_argument("-s", "--scale", type=float, default=1)
    parser.add_argument("--json", type=Path, help="also write the results to this file")
    arguments = parser.parse_args()

    rows = []
    for subject in arguments.subjects:
        with tempfile.TemporaryDirectory(dir=arguments.directory) as directory:
            for row in subjects[subject](bench(arguments, Path(directory).resolve() / "out")):
                rows.append({"workload": subject, "phase": phase, "ranks": 1, **row})
                print("{workload:12} {method:20} {lower_quartile:8.4f} s".format(**rows[-1]),
                      flush=True)
    if arguments.json:
        arguments.json.write_text(json.dumps({"rows": rows}, indent=1) + "\n")
