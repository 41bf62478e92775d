"""The command for users with a cluster, with launchers that work, fail and hang."""

import getpass
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[3] / "scripts/benchmark-site"
MPIEXEC = [os.environ["CISTERN_TEST_MPIEXEC"], "-n", "2"]


class SiteReport(unittest.TestCase):
    def setUp(self):
        self.root = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.root)
        self.directory = self.root / "secret project"
        self.directory.mkdir()
        (self.directory / "precious").write_text("kept")

    def start(self, launcher, seconds=600):
        return subprocess.Popen(
            [sys.executable, SCRIPT, "--program", os.environ["BENCH"], "--mebibytes", "0.05",
             "--seconds", str(seconds), self.directory, *launcher],
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def finish(self, process, status):
        report, errors = process.communicate(timeout=200)
        self.assertEqual(process.returncode, status, errors + report)
        self.assertEqual(os.listdir(self.directory), ["precious"])
        for private in ("secret", "project", self.root.name, socket.gethostname(),
                        getpass.getuser()):
            self.assertNotRegex(report, rf"\b{private}\b")
        return report

    def launcher(self, cases):
        """One that acts by its arguments, as the cases of a shell say. Others have one rank."""
        return ["sh", "-c", f'case "$*" in {cases} *) exec "$0" -n 1 "$@";; esac', MPIEXEC[0]]

    def test_every_method_is_measured_and_checked(self):
        report = self.finish(self.start(MPIEXEC), 0)
        self.assertIn("Ranks: 2. Nodes: 1.", report)
        self.assertRegex(report, r"Software: Cistern \d.*, HDF5 \d")
        for peer in ("ADIOS2", "PnetCDF"):
            self.assertRegex(report, rf"Left out.*{peer}|\| small \| {peer} \|")
        for workload in ("cubes", "particles", "small"):
            for method in ("Raw files", "Cistern", "Cistern, subfiles", "HDF5, plain"):
                self.assertEqual(report.count(f"| {workload} | {method} |"), 3)
        self.assertRegex(report, r"\| cubes \| Cistern \| 0\.1 \| 3 \|.*× \| 1\.00× \|")
        self.assertTrue(report.endswith("## Failures\n\nNone.\n"))

    def test_it_goes_on_past_methods_that_fail_or_hang(self):
        message = 'cannot open \\"$3\\" or $3/x as $(id -un) on $(hostname): Disk quota exceeded'
        report = self.finish(self.start(self.launcher(
            '*"cubes --methods raw "*) touch "$3/left"; sleep 500;; '
            f'*"--methods hdf5 "*) echo "cistern-bench: {message}"; exit 1;; '
            '*"--methods hdf5-tuned "*) kill -SEGV $$;; *subfiles*) exit 0;;'), seconds=30), 1)
        self.assertRegex(report, r"Raw files on cubes: stopped after \d+ s")
        self.assertIn("Raw files on small: not run, since it was stopped before", report)
        self.assertRegex(report, r"HDF5, plain on cubes: cannot open .*Disk quota exceeded")
        self.assertIn("HDF5, tuned on small: ended with status -11", report)
        self.assertIn("Cistern, subfiles on small: left no result", report)
        self.assertEqual(report.count("| small | Cistern |"), 3)

    def test_a_signal_leaves_a_report_with_the_layout_and_nothing_else(self):
        started = self.root / "started"
        process = self.start(self.launcher(
            f'*--site*) FAULTS_LUSTRE=65536,12 exec "$0" -n 1 env LD_PRELOAD="$SHIM" "$@";; '
            f'*raw*) echo $$ > "{started}.new"; mv "{started}.new" "{started}"; exec sleep 500;;'))
        while not started.exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGTERM)
        report = self.finish(process, 1)
        self.assertIn("Cistern's file: from byte 0: striped, count 12, stripes of 65,536", report)
        self.assertIn("interrupted", report)
        self.assertRaises(ProcessLookupError, os.kill, int(started.read_text()), 0)

    def test_a_missing_launcher_is_named(self):
        self.assertIn("cannot start srnu: No such file", self.finish(self.start(["srnu"]), 1))


if __name__ == "__main__":
    unittest.main()
