"""What amr_test.cpp has Python do."""

import numpy as np


def check_layout(it):
    a = it["amr"]
    assert a.attrs["mesh_type"] == b"amr" and a.attrs["levels"] == 3
    assert a.attrs["origin"].tolist() == [1, 2] and a.attrs["spacing"].tolist() == [0.5, 0.25]
    assert a.attrs["refinement_ratios"].tolist() == [2, 4, 2, 2]
    assert a["level_1/boxes"].dtype == np.int32
    assert a["level_1/boxes"][:].tolist() == [[4, 6, 2, 3, 0, 0], [1, 1, 0, 0, 0, 0]]
    cells = [(x, y) for y in (2, 3) for x in (4, 5, 6)] + [(1, 0)]
    assert a["level_1/cell_data/rho"][:].tolist() == [(x * 100000 + y) * 100 + 10 for x, y in cells]
    assert a["level_2/boxes"].shape == (0, 6) and a["level_2/cell_data/rho"].shape == (0,)


def write_one_level(f):
    a = f.create_group("amr")
    a.attrs.update(mesh_type="amr", levels=1, origin=[0.0], spacing=[1.0])
    a["level_0/boxes"] = np.array([[0, 3, 0, 0, 0, 0]], "i4")
    a["level_0/cell_data/rho"] = np.arange(4.0)
