"""An h5py process beside the jobs. Run as a program, it answers one request for each line."""

import json
import subprocess
import sys


class Viewer:
    """Starts that process. It has at most one file open."""

    def __init__(self):
        self._process = subprocess.Popen([sys.executable, "-B", __file__], text=True, env={},
                                         stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def ask(self, *request):
        print(json.dumps(request), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())

    def end(self):
        self._process.communicate(timeout=60)


class Server:
    def __init__(self, h5py):
        self._h5py = h5py
        self._file = None

    def open(self, path, mode, locking):
        """Returns why the file does not open, if so. A writer adds to it at once."""
        try:
            self._file = self._h5py.File(path, mode, locking=locking)
        except OSError as error:
            return str(error)
        if mode == "r+":
            self._file.attrs["visits"] = self._file.attrs.get("visits", 0) + 1
            self._file.flush()
        return None

    def close(self):
        if self._file is not None:
            self._file.close()
        self._file = None

    def contents(self, paths):
        """As the model's `contents`, and how often a writer has opened each file."""
        iterations, visits = {}, {}
        for path in paths:
            with self._h5py.File(path, "r") as file:
                iterations |= {key: self._listing(group) for key, group in file["data"].items()}
                if "visits" in file.attrs:
                    visits[path] = int(file.attrs["visits"])
        return iterations, visits

    def _listing(self, iteration):
        return {"written": int(iteration.attrs["written"]), **dict(self._datasets(iteration, ""))}

    def _datasets(self, group, prefix):
        for name in group:
            item = group[name]
            if isinstance(item, self._h5py.Group):
                yield from self._datasets(item, f"{prefix}{name}/")
            elif "cisternAxis" not in item.attrs:
                axes = [scale.name.rpartition("/")[2] for scale in item.dims[0].values()]
                yield prefix + name, [item[...].tolist(), axes == ["x"]]


if __name__ == "__main__":
    import h5py

    server = Server(h5py)
    for line in sys.stdin:
        name, *arguments = json.loads(line)
        print(json.dumps(getattr(server, name)(*arguments)), flush=True)
