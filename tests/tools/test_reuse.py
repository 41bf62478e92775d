"""The commands on a series in which an iteration reuses an earlier one."""

import os
import zlib

import h5py
import numpy as np

from parts import main
from support import Case, iteration


class Reuse(Case):
    def setUp(self):
        """Iterations 1 and 3 reuse iteration 0, in the documented form."""
        super().setUp()
        values = np.arange(5.0)
        digest = zlib.crc32(np.uint64(values.size).tobytes() + values.tobytes())
        for step in range(5):
            with iteration(step) as group:
                group["u"] = [step]
                if step == 0:
                    group["mesh/x"] = values
                elif step % 2:
                    group["mesh"] = h5py.ExternalLink("sim_0.h5", "/data/0/mesh")
                    group.attrs["cisternReused"] = np.array(
                        ["0 group mesh", f"0 {digest} mesh/x"], "S")

    def test_prune_spares_an_original_until_its_last_user_goes(self):
        self.cistern("prune", "out/sim", "--keep", 2)
        self.assertEqual(sorted(os.listdir("out")), ["sim_0.h5", "sim_3.h5", "sim_4.h5"])
        self.cistern("prune", "out/sim", "--keep", 1)
        self.assertEqual(os.listdir("out"), ["sim_4.h5"])

    def test_check_takes_a_changed_or_missing_original_for_damage(self):
        self.cistern("check", "out/sim_3.h5")
        with h5py.File("out/sim_0.h5", "r+") as file:
            file["data/0/mesh/x"][2] = 7
        self.assertIn("changed", self.cistern("check", "out/sim_3.h5", status=1).stdout)
        os.remove("out/sim_0.h5")
        self.assertIn("missing", self.cistern("check", "out/sim_3.h5", status=1).stdout)

    def test_check_finds_a_changed_original_within_one_file(self):
        with h5py.File("all.h5", "w") as file, h5py.File("out/sim_1.h5") as user:
            file["data/0/mesh/x"] = np.arange(5.0)
            file["data/1/mesh"] = h5py.SoftLink("/data/0/mesh")
            file["data/1"].attrs.update(user["data/1"].attrs)
        self.cistern("check", "all.h5")
        with h5py.File("all.h5", "r+") as file:
            file["data/0/mesh/x"][2] = 7
        damaged = self.json("check", "all.h5", status=1)["damaged"]
        self.assertEqual([each["object"] for each in damaged], ["/data/1/mesh/x"])


if __name__ == "__main__":
    main()
