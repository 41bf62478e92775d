"""What unstructured_test.cpp has Python do."""

import numpy as np


def check_layout(it):
    m = it["mesh"]
    assert m.attrs["mesh_type"] == b"unstructured" and m.attrs["axes"] == 2

    def corners(c):
        return [(2 * c + k) * 37 % 102 for k in (0, 2, 3, 1)][:4 - c % 3]

    ids = [node for c in range(50) for node in corners(c)]
    assert m["connectivity"][:].tolist() == ids and m["connectivity"].dtype == np.int64
    assert m["offsets"][:].tolist() == np.cumsum([0] + [4 - c % 3 for c in range(50)]).tolist()
    assert m["types"][:].tolist() == [(9, 5, 3)[c % 3] for c in range(50)]
    assert m["types"].dtype == np.uint8
    assert m["points"][:][ids].tolist() == [[node + 0.25, node + 0.5, 0] for node in ids]
    assert it["fields/T"].shape == (102,)
    assert dict(it["fields/T"].attrs) == {"mesh": b"mesh", "centering": b"point"}
    assert it["fields/stress"].shape == (50, 2)
    assert it["fields/stress"].attrs["centering"] == b"cell"


def write_two_lines(f):
    m = f.create_group("mesh")
    m.attrs.update(mesh_type="unstructured", axes=3)
    m.update(points=np.zeros((3, 3)), types=np.array([3, 3], "u1"), offsets=[0, 2, 4],
             connectivity=[0, 1, 1, 2])
