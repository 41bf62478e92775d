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

SOURCE = Path(__file__).resolve().parents[3]
BENCH = [os.environ["CISTERN_TEST_MPIEXEC"], "-n", "2", os.environ["BENCH"]]
HAS_PROGRAM = Path(os.environ["BENCH"]).with_name("cistern").exists()


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)


class Publish(unittest.TestCase):
    def setUp(self):
        self.root = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.root)

    def succeed(self, *command):
        result = run(*command)
        self.assertEqual(result.returncode, 0, result.stderr)

    def simulate(self, path, terabytes):
        self.succeed(os.environ["PLANNER"], "--ranks", "1", "--simulate", "--cluster-ranks", "1000",
                     "--nodes", "10", "--writes", "20", "--terabytes", terabytes, "--json", path)
        return json.loads(path.read_text())["simulation"]

    def check_growth(self, path, *options, rows):
        """Does not judge the ratios, since the times of a test mean nothing."""
        result = run(os.environ["BENCH"], "--growth", "-s", "0.002", "-r", "1", "-d", self.root,
                     "--json", path, *options)
        self.assertEqual(result.stderr, "")
        found = json.loads(path.read_text())["growth"]
        self.assertEqual(len(found), rows)
        self.assertEqual(result.returncode, int(not all(row["linear"] for row in found)))
        return found

    @unittest.skipUnless(HAS_PROGRAM, "the cistern program is not built")
    def test_growth_of_the_programs_commands(self):
        commands = "ls,ls-contents,latest,stats,check,plot,xdmf,repack,prune"
        for row in self.check_growth(self.root / "growth.json", "--subjects", "iterations",
                                     "--forms", "files", "--operations", commands, rows=9):
            self.assertGreater(min(row["seconds"]), 0)
            self.assertGreater(min(row["bytes"]), 2**20)

    def test_the_pages_show_what_was_measured(self):
        results = self.root / "docs/performance"
        results.mkdir(parents=True)
        for page in ("README.md", "docs/performance.md", "docs/clusters.md"):
            shutil.copy(SOURCE / page, self.root / page)
        self.succeed(*BENCH, "-w", "fields", "-s", "0.01", "-r", "5", "-p", "write,read",
                     "-d", self.root, "--json", results / "large.json")
        self.succeed(os.environ["PLANNER"], "--ranks", "1000", "--json", results / "planner.json")
        self.succeed(*BENCH, "-w", "chunks", "-s", "0.001", "-m", "cistern-change", "-r", "1",
                     "-d", self.root, "--json", results / "chunks.json")
        self.succeed(*BENCH, "--meshes", "nodes,patches", "-s", "0.002", "-r", "1",
                     "-d", self.root, "--json", results / "meshes.json")
        shutil.copy(results / "large.json", results / "cluster-cephfs-2-large.json")
        shutil.copy(results / "large.json", results / "reading-large.json")
        (results / "reading-python.json").write_text(json.dumps({"reading": [
            {"subject": "field-gzip", "method": method, "lower_quartile": seconds}
            for method, seconds in (("h5py", 3), ("cistern", 0.5), ("tensorstore", 1))]}))
        self.simulate(results / "cluster-simulation.json", "0.01")
        self.check_growth(results / "growth.json", "--operations", "write,change,read", rows=36)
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
        self.assertRegex((self.root / "docs/performance.md").read_text(), r"\| rounds \| [\d.]+×")
        self.assertIn("| Cistern, changing", (self.root / "docs/performance.md").read_text())
        self.assertIn("| Patches, write |", (self.root / "docs/performance.md").read_text())
        self.assertIn("| 1,000 |", (self.root / "docs/performance.md").read_text())
        self.assertIn("| `fields`, read |", (self.root / "docs/performance.md").read_text())
        self.assertIn("a gzip field | 0.5000 | 2.00× TensorStore | 6.00× h5py |",
                      (self.root / "docs/performance.md").read_text())
        clusters = (self.root / "docs/clusters.md").read_text()
        self.assertIn(f"| CephFS | 2 | fields | {quartile['raw']:.3f} |", clusters)
        self.assertIn("| rank 0 | 1 |", clusters)
        self.assertIn("Plain HDF5", ElementTree.parse(results / "write.svg").getroot().itertext())

    def test_the_simulation_accounts_for_every_rank_and_byte(self):
        job = self.simulate(self.root / "simulation.json", "0.05")
        self.assertAlmostEqual(job["data_bytes"] / 0.05e12, 1, places=1)
        self.assertLess(job["padding_bytes"], job["data_bytes"] / 100)
        self.assertGreater(job["metadata_bytes"], 32 * job["chunks"])
        self.assertEqual([role["ranks"] for role in job["roles"]], [920, 79, 1])
        self.assertGreaterEqual(job["roles"][0]["messages_sent"], 20)

    def test_an_unknown_workload_is_refused_with_the_known_ones(self):
        result = run(*BENCH, "-w", "feilds")
        self.assertNotEqual(result.returncode, 0)
        self.assertEqual(result.stderr.count("feilds not in {fields,"), 1)


if __name__ == "__main__":
    unittest.main()
