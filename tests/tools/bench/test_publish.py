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

    def simulate(self, path, terabytes, *options):
        self.succeed(os.environ["PLANNER"], "--ranks", "1", "--simulate", "--cluster-ranks", "1000",
                     "--nodes", "10", "--writes", "20", "--terabytes", terabytes, "--json", path,
                     *options)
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
        self.succeed(*BENCH, "-w", "fields", "-s", "0.01", "-r", "5", "-p", "write,tenth,read",
                     "-m", "raw,hdf5,hdf5-tuned,cistern", "-d", self.root,
                     "--json", results / "peers-large.json")
        self.succeed(os.environ["PLANNER"], "--ranks", "1000",
                     "--json", results / "scale-planner.json")
        self.succeed(*BENCH, "-w", "chunks", "-s", "0.001", "-m", "cistern-change", "-r", "1",
                     "-d", self.root, "--json", results / "variants-chunks.json")
        self.succeed(*BENCH, "--meshes", "nodes,patches", "-s", "0.002", "-r", "1",
                     "-d", self.root, "--json", results / "meshes.json")
        shutil.copy(results / "peers-large.json", results / "cluster-cephfs-2-large.json")
        (results / "python-read.json").write_text(json.dumps({"rows": [
            {"workload": workload, "phase": "read", "ranks": 1, "method": method,
             "lower_quartile": seconds, "seconds": [seconds]}
            for workload, ours in (("field-gzip", 0.5), ("field-none", 2))
            for method, seconds in (("h5py", 3), ("cistern", ours), ("tensorstore", 1))]}))
        self.simulate(results / "cluster-simulation.json", "0.01")
        self.check_growth(results / "scale-growth.json", "--operations", "write,change,read",
                          rows=36)
        self.succeed(sys.executable, SOURCE / "scripts/publish_benchmark.py", self.root)

        self.assertEqual(sorted(os.listdir(self.root)), ["README.md", "docs"])
        rows = json.loads((results / "peers-large.json").read_text())["rows"]
        write = {row["method"]: row for row in rows if row["phase"] == "write"}
        quartile = {method: sorted(row["seconds"])[1] for method, row in write.items()}
        self.assertEqual(write["raw"]["file_bytes"], 8 * 3 * 256 * 384 * 4)
        self.assertAlmostEqual(write["cistern"]["time_over_raw"],
                               quartile["cistern"] / quartile["raw"])
        best = min(quartile["hdf5"], quartile["hdf5-tuned"])
        readme = (self.root / "README.md").read_text()
        self.assertRegex(readme, rf"\| Write fields \|.*\| {best / quartile['cistern']:.2f}× \|")
        self.assertIn("| Read field-none, Python | 2,000 | TensorStore | 1,000 | 0.50× |", readme)
        self.assertNotIn("Read field-gzip", readme)
        page = (self.root / "docs/performance.md").read_text()
        self.assertRegex(page, r"<!-- tenth -->\n.*\n.*\n\| fields \|")
        self.assertRegex(page, r"\| rounds \| [\d.]+×")
        self.assertIn("| Cistern, changing", page)
        self.assertIn("| Patches, write |", page)
        self.assertRegex(page, r"<!-- planner -->\n.*\n.*\n\| 1,000 \|")
        self.assertIn("| field-gzip, Python | 500 (500) | TensorStore | 1,000 | 2.00× | 3,000 |",
                      page)
        clusters = (self.root / "docs/clusters.md").read_text()
        self.assertIn(f"| CephFS | 2 | fields | {quartile['raw']:.3f} |", clusters)
        self.assertIn("| rank 0 | 1 |", clusters)
        labels = set(ElementTree.parse(results / "headline.svg").getroot().itertext())
        self.assertLessEqual({"Write fields", "Cistern", "TensorStore", "Raw files"}, labels)

    def test_the_simulation_accounts_for_every_rank_and_byte(self):
        job = self.simulate(self.root / "simulation.json", "0.05")
        self.assertAlmostEqual(job["data_bytes"] / 0.05e12, 1, places=1)
        self.assertLess(job["padding_bytes"], job["data_bytes"] / 100)
        self.assertGreater(job["metadata_bytes"], 32 * job["chunks"])
        self.assertEqual([role["ranks"] for role in job["roles"]], [920, 79, 1])
        self.assertGreaterEqual(job["roles"][0]["messages_sent"], 20)

    def test_on_lustre_only_the_nodes_that_have_an_object_write(self):
        job = self.simulate(self.root / "simulation.json", "0.05", "--lustre-objects", "4")
        self.assertEqual([role["ranks"] for role in job["roles"]], [968, 31, 1])

    def test_an_unknown_workload_is_refused_with_the_known_ones(self):
        result = run(*BENCH, "-w", "feilds")
        self.assertNotEqual(result.returncode, 0)
        self.assertEqual(result.stderr.count("feilds not in {fields,"), 1)


if __name__ == "__main__":
    unittest.main()
