"""For any one iteration, the engine gives what xarray's engine for netCDF gives.

The runs are random. Values, dimensions, coordinates and attributes are compared, with each choice
of xarray's keywords for decoding.
"""

import os

import numpy as np
import pytest
import xarray

FIRST_SEED = int(os.environ.get("CISTERN_TEST_SEED", 0))
SEEDS = range(FIRST_SEED, FIRST_SEED + 25 * int(os.environ.get("CISTERN_TEST_EFFORT", 1)))
TYPES = ["i1", "u1", "i2", "u2", "i4", "i8", "f4", "f8"]
KEYWORDS = [{}, {"decode_cf": False}, {"mask_and_scale": False}, {"decode_times": False},
            {"decode_coords": False}, {"decode_coords": "all"}, {"drop_variables": ["v0", "x"]}]

pytestmark = pytest.mark.filterwarnings("ignore:.*multiple fill values")


def random_attributes(random, dtype):
    number = np.dtype(dtype).type
    if random.random() < 0.15:
        return {"units": "days since 2000-01-01", "calendar": "standard"}
    offered = {"_FillValue": number(3), "missing_value": number(random.choice([3, 5])),
               "scale_factor": random.choice([np.float32, np.float64])(0.25), "add_offset": 10.0,
               "units": "K", "long_name": "µ <b>", "valid_range": np.array([0, 9], dtype)}
    if dtype in ("i1", "i2"):
        offered["_Unsigned"] = "true"
    return {key: value for key, value in offered.items() if random.random() < 0.35}


def random_variables(random):
    """The dimensions, the shape, the type and the attributes of each, by its name."""
    lengths = dict(zip("zyx", random.integers(1, 5, 3).tolist()))
    variables = {}
    for index in range(random.integers(1, 6)):
        axes = tuple(map(str, random.permutation(list(lengths))[:random.integers(4)]))
        dtype = str(random.choice(TYPES))
        variables[f"v{index}"] = axes, dtype, random_attributes(random, dtype)
    for axis in sorted({axis for axes, _, _ in variables.values() for axis in axes}):
        if random.random() < 0.6:
            variables[axis] = (axis,), "f4", {"units": "m"}
            if random.random() < 0.3:
                variables[axis][2]["bounds"] = f"{axis}_ends"
                variables[f"{axis}_ends"] = (axis, "end"), "f8", {}
    if random.random() < 0.5:
        variables["v0"][2]["coordinates"] = "height"
        variables["height"] = variables["v0"][0][-2:], "i2", {"scale_factor": 0.5}
    return {key: (axes, [lengths.get(axis, 2) for axis in axes], dtype, attrs)
            for key, (axes, dtype, attrs) in variables.items()}


@pytest.mark.parametrize("seed", SEEDS)
def test_an_iteration_is_what_netcdf4_gives(out, name, seed):
    random = np.random.default_rng(seed)
    variables = random_variables(random)
    group = str(random.choice(["", "a/b"]))
    for number in range(3):
        with out.begin(number) as step:
            for key, (axes, shape, dtype, attrs) in variables.items():
                values = (np.arange(shape[0]) if axes == (key,)
                          else random.integers(0 if dtype[0] == "u" else -2, 8, shape))
                options = {"dimensions": axes, "compression": random.choice(["none", "gzip"])}
                step.put(f"{group}/{key}", values.astype(dtype), attrs=attrs,
                         **(options if axes else {}))
            step.set_attribute(group, "title", "random")

    for keywords in KEYWORDS:
        run = xarray.open_dataset(name, engine="cistern", group=group, **keywords)
        number = int(random.integers(3))
        found = run.sel(iteration=number).drop_vars("iteration")
        with xarray.open_dataset(f"{name}_{number}.h5", engine="netcdf4",
                                 group=f"data/{number}/{group}", **keywords) as expected:
            xarray.testing.assert_identical(found, expected)
            assert ({key: variable.dtype for key, variable in found.variables.items()}
                    == {key: variable.dtype for key, variable in expected.variables.items()})
