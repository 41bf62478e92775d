"""Cistern on hosts that have only a network and a distributed file system in common.

usage: scripts/cluster --hosts 4 python3 -B tests/whole/cluster/test_hosts.py BUILD [CASE...]
"""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

import stripes

sys.path.append(str(Path(__file__).resolve().parents[1] / "faults"))
import jobs  # noqa: E402

PROGRAMS = Path(sys.argv.pop(1)).resolve() / "bin"
HOSTS = int(os.environ["CLUSTER_HOSTS"])
IS_CEPHFS = os.environ["CLUSTER_FILE_SYSTEM"] == "cephfs"
STRIPE_BYTES = (4 if IS_CEPHFS else 64) << 20
# With smaller stripes than its own, several hosts share even a small file. MooseFS would stall.
SMALL_STRIPE_BYTES = 128 if IS_CEPHFS else STRIPE_BYTES
PATIENCE = 600


def mpirun(*words, options=""):
    return ["mpirun", "-x", f"CISTERN_OPTIONS={options}", *map(str, words)]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Case(unittest.TestCase):
    """Runs in a directory that all hosts see at once. Its `out` is on the distributed one."""

    def setUp(self):
        os.chdir(tempfile.mkdtemp(dir="/run/cluster"))
        self.shared = Path(tempfile.mkdtemp(dir="/run/cluster/shared"))
        jobs.OUT.symlink_to(self.shared)

    def run_job(self, *words, options="", succeeds=True):
        result = subprocess.run(mpirun(*words, options=options), capture_output=True, text=True,
                                timeout=PATIENCE, stdin=subprocess.DEVNULL)
        self.assertEqual(result.returncode == 0, succeeds, result.stdout + result.stderr)
        return result.stdout + result.stderr


class Stripes(Case):
    def trace(self, ranks, stripe_bytes, *words, options="", directory="."):
        """For each file, the hosts that wrote it, and the stripes that had more than one."""
        traces = tempfile.mkdtemp(dir=Path.cwd())
        self.run_job("-n", ranks, "--wdir", Path(directory).resolve(), *stripes.tracer(traces),
                     *words, options=options)
        # Those would hide what other hosts write later. Rank 0's host is the last to write.
        self.assertEqual({each for each in stripes.cached_drafts(traces) if each[0] != "host1"},
                         set())
        return {path: (set().union(*hosts.values()), [k for k in hosts if len(hosts[k]) > 1])
                for path, hosts in stripes.writers(traces, stripe_bytes).items()}

    def check_disjoint(self, files, least_shared):
        self.assertEqual({path: both for path, (_, both) in files.items() if both}, {})
        shared = sum(len(hosts) > 1 for hosts, _ in files.values())
        print(f"{len(files)} files, {shared} of them written by several hosts", file=sys.stderr)
        self.assertGreaterEqual(shared, least_shared)

    def test_random_programs(self):
        files = self.trace(3, SMALL_STRIPE_BYTES, PROGRAMS / "test-scale",
                           "--run_test=programs/direct_alone*", directory=self.shared,
                           options=f"stripe_bytes={SMALL_STRIPE_BYTES}")
        self.check_disjoint(files, 5 if IS_CEPHFS else 0)
        self.assertTrue(any(path.endswith("/all.h5") for path in files), "no change in place")

    def test_large_iterations_with_the_default_stripe_and_a_restart_on_fewer_ranks(self):
        files = self.trace(HOSTS + 1, STRIPE_BYTES, PROGRAMS / "cistern-bench", "-d", self.shared,
                           "-w", "fields,particles,packed", "-p", "write,restart", "-r", 1,
                           "-m", "cistern,cistern-async,cistern-change", "-s", 0.04,
                           options="writers_per_node=1")
        self.check_disjoint(files, 6 if IS_CEPHFS else 2)

    def test_the_trace_shows_when_hosts_do_share_a_stripe(self):
        if IS_CEPHFS:
            files = self.trace(2, STRIPE_BYTES, PROGRAMS / "fault-job", "checkpoint", 1, "plain",
                               options="engine='mpio'")
            self.assertEqual(list(files.values()), [({"host1", "host2"}, [0])])
        else:
            self.skipTest("MooseFS stalls when they do")


class Directories(Case):
    def test_one_that_is_not_shared_is_an_error(self):
        jobs.OUT.unlink()
        jobs.OUT.symlink_to("/run/cluster/local")
        job = [PROGRAMS / "fault-job", "checkpoint", 1, "plain"]
        self.assertIn("not shared by all nodes: a file that another node made",
                      self.run_job("-n", 2, *job, succeeds=False))
        self.run_job("-n", 1, *job)
        self.assertIn("not shared by all nodes: rank 0 finds iteration 1",
                      self.run_job("-n", 2, *job, succeeds=False))

    def test_hosts_take_turns_at_changing_one_file(self):
        for turn in range(3):
            hosts = ",".join(f"host{(turn + k) % HOSTS + 1}" for k in range(2))
            self.run_job("--host", hosts, PROGRAMS / "fault-job", "history",
                         options=f"stripe_bytes={SMALL_STRIPE_BYTES}")
        self.assertEqual(jobs.history_stamp(), 3)


class Troubles(Case):
    """A job of two ranks commits two iterations. One rank stops after a write of the third."""

    OPTIONS = f"stripe_bytes={65536 if IS_CEPHFS else STRIPE_BYTES}"

    def checkpoint(self, hosts):
        self.run_job("--host", hosts, PROGRAMS / "fault-job", "checkpoint", 2, "plain",
                     options=self.OPTIONS)

    @contextlib.contextmanager
    def stopped_in_commit(self, victim):
        """Gives the job, and the command that lets the rank go on."""
        self.checkpoint("host1,host2")
        jobs.LOG.unlink()
        trace = Path("trace").resolve()
        stop = ["strace", "-o", trace, "-e", "trace=pwrite64,pwritev",
                "-e", "inject=pwrite64,pwritev:signal=STOP:when=1"]
        words = []
        for host in ("host1", "host2"):
            words += [":", "-x", f"CISTERN_OPTIONS={self.OPTIONS}", "--host", host, "-n", 1,
                      *(stop if host == victim else []),
                      PROGRAMS / "fault-job", "checkpoint", 1, "plain"]
        with open("output", "w") as output, subprocess.Popen(
                mpirun(*words[1:], options=self.OPTIONS), stdin=subprocess.DEVNULL, stdout=output,
                stderr=output) as job:
            try:
                wait_until(lambda: job.poll() is not None or
                           trace.exists() and "stopped by" in trace.read_text())
                self.assertIsNone(job.poll(), Path("output").read_text())
                process = dict(jobs.logged("process"))[int(victim[-1]) - 1]
                yield job, ["kill", "-CONT", str(process)]
            finally:
                job.kill()

    def check_whole(self, iterations):
        self.assertEqual(jobs.listed(), iterations)
        for iteration in iterations:
            jobs.verify(iteration)

    def test_a_commit_waits_for_a_link_that_is_cut(self):
        victim = "host2" if IS_CEPHFS else "host1"  # On MooseFS, only rank 0 writes so little.
        with self.stopped_in_commit(victim) as (job, go_on):
            subprocess.run(["cluster-host", "cut", victim], check=True)
            try:
                subprocess.run(go_on, check=True)
                time.sleep(1)
                self.assertEqual(jobs.logged("committed"), [])
                self.check_whole([1, 2])
            finally:
                subprocess.run(["cluster-host", "mend", victim], check=True)
            while job.poll() is None:  # It stops once for each kind of write.
                subprocess.run(go_on, capture_output=True)
                time.sleep(0.1)
            self.assertEqual(job.returncode, 0, Path("output").read_text())
        self.check_whole([2, 3])

    @unittest.skipIf(HOSTS < 3, "it takes three hosts")
    def test_other_hosts_restart_after_one_is_killed(self):
        # The host stays dead, so this test's name must come last in the alphabet.
        with self.stopped_in_commit("host1"):
            subprocess.run(["cluster-host", "kill", "host1"], check=True)
        self.check_whole([1, 2])
        self.assertEqual(len(list(jobs.OUT.glob(".sim_3.h5.*"))), 1)
        Path("hostfile").write_text("host2\nhost3\n")
        os.environ["OMPI_MCA_orte_default_hostfile"] = str(Path("hostfile").resolve())
        self.checkpoint("host2,host3")
        self.check_whole([3, 4])


if __name__ == "__main__":
    unittest.main(verbosity=2)
