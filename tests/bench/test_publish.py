"""From a tiny benchmark run to the published tables and the chart."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

SOURCE = Path(__file__).resolve().parents[2]
BENCH = [os.environ["CISTERN_TEST_MPIEXEC"], "-n", "2", os.environ["BENCH"]]


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)


class Publish(unittest.TestCase):
    def setUp(self):
        self.root = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.root)

    def succeed(self, *command):
        result = run(*command)
        self.assertEqual(result.returncode, 0, result.stderr)

    def test_the_pages_show_what_was_measured(self):
        results = self.root / "docs/performance"
        results.mkdir(parents=True)
        for page in ("README.md", "docs/performance.md"):
            shutil.copy(SOURCE / page, self.root / page)
        self.succeed(*BENCH, "-w", "fields", "-s", "0.01", "-r", "5", "-p", "write,read",
                     "-d", self.root, "--json", results / "large.json")
        self.succeed(os.environ["PLANNER"], "--ranks", "1000", "--json", results / "planner.json")
        self.succeed(sys.executable, SOURCE / "scripts/publish_benchmark.py", self.root)

        self.assertEqual(sorted(os.listdir(self.root)), ["README.md", "docs"])
        rows = json.loads((results / "large.json").read_text())["rows"]
        write = {row["method"]: row for row in rows if row["phase"] == "write"}
        quartile = {method: sorted(row["seconds"])[1] for method, row in write.items()}
        self.assertEqual(write["raw"]["file_bytes"], 8 * 3 * 256 * 384 * 4)
        self.assertAlmostEqual(write["cistern"]["time_over_raw"],
                               quartile["cistern"] / quartile["raw"])
        self.assertIn(f"| {quartile['hdf5'] / quartile['cistern']:.2f}× |",
                      (self.root / "README.md").read_text())
        self.assertIn("| 1,000 |", (self.root / "docs/performance.md").read_text())
        self.assertIn("Plain HDF5", ElementTree.parse(results / "write.svg").getroot().itertext())

    def test_an_unknown_workload_is_refused_with_the_known_ones(self):
        result = run(*BENCH, "-w", "feilds")
        self.assertNotEqual(result.returncode, 0)
        self.assertEqual(result.stderr.count("feilds not in {fields,"), 1)


if __name__ == "__main__":
    unittest.main()
