"""What goes on around the jobs of one program. All ranks make each call, and rank 0 acts."""

import contextlib
import ctypes
import os
import shutil
import signal
import subprocess

CALLS = ("make_directory", "open", "read", "copy", "allocate", "resize", "write", "short_write",
         "map", "populate", "sync", "close", "rename", "unlink")
"""In the order of `faults::Call`."""

NFS = 0x6969
shim = ctypes.CDLL(None)


class Surroundings:
    """A directory, the h5py process, forked children, and system calls that fail."""

    def __init__(self, comm, viewer, directory, crowd, is_on_nfs):
        """`crowd` has files of other programs, to which the directory gets links."""
        self.comm = comm
        self.directory = directory
        self._viewer = viewer
        self._is_on_nfs = is_on_nfs
        self._children = []
        self.on_root(lambda: self._make_directory(crowd))
        self.heal()

    def _make_directory(self, crowd):
        self.directory.mkdir()
        for file in crowd:
            os.link(file, self.directory / file.name)

    def on_root(self, work):
        self.comm.Barrier()
        return self.comm.bcast(work() if self.comm.rank == 0 else None)

    def h5py(self, *request):
        return self.on_root(lambda: self._viewer.ask(*request))

    def fork(self):
        """The child lives on, with whatever it has inherited."""
        if (child := os.fork()) == 0:
            signal.alarm(600)
            signal.pause()
            os._exit(0)
        self._children.append(child)

    def fail(self, call, spared, spares_hdf5):
        if self.comm.rank == 0:
            shim.faults_fail_call(bytes(self.directory), CALLS.index(call), spared, spares_hdf5)

    def heal(self):
        """Returns whether a call has failed since `fail`."""
        has_failed = shim.faults_heal() != 0
        if self._is_on_nfs:
            shim.faults_imitate(bytes(self.directory), NFS)
        return self.comm.bcast(has_failed)

    def hidden_files(self):
        return self.on_root(lambda: sorted(self.directory.glob(".*")))

    def prune(self):
        command = [os.environ["CISTERN_TEST_PROGRAM"], "prune", self.directory]
        self.on_root(lambda: subprocess.run(command, env={}, stdout=subprocess.DEVNULL, timeout=60))

    def open_files(self):
        """Those in the directory for which this process has a descriptor."""
        paths = []
        for descriptor in os.listdir("/proc/self/fd"):
            with contextlib.suppress(FileNotFoundError):
                paths.append(os.readlink(f"/proc/self/fd/{descriptor}"))
        return [path for path in paths if path.startswith(str(self.directory))]

    def end_children(self):
        while self._children:
            os.kill(self._children[-1], signal.SIGKILL)
            os.waitpid(self._children.pop(), 0)

    def remove(self):
        self.on_root(lambda: shutil.rmtree(self.directory))
