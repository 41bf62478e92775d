"""Traces an MPI job, and finds which hosts wrote each stripe of each file, and what they cached."""

import collections
import re
from pathlib import Path

CALLS = "pwrite64,pwritev,pwritev2,write,writev,fallocate,copy_file_range,mmap,pread64,fadvise64"
LINE = re.compile(r"(?P<call>\w+)\((?P<arguments>.*)\) += (?P<result>\w+)")
PATH = re.compile(r"\d+<(/run/cluster/shared/[^>]*\.h5(?:\.\w+\.(?:new|tmp|\d+\.sub))?)>")
# A temporary file keeps its token when it is renamed.
SUFFIX = re.compile(r"\.(new|tmp)$")


def tracer(directory):
    """The words before a rank's program. Each thread leaves a file HOST.ID in the directory."""
    return ["sh", "-c", f'exec strace --seccomp-bpf -ff -qq -y -s 0 -e trace={CALLS} '
            '-e signal=none -o "$0/$(hostname)" "$@"', str(directory)]


def written_range(call, arguments, result):
    """As start and length; None for a call that writes nothing."""
    last = [word.strip() for word in arguments.split(",")[-3:]]
    if call in ("pwrite64", "pwritev"):
        return int(last[2]), int(result)
    if call == "fallocate":
        return int(last[1]), int(last[2])
    if call == "copy_file_range":
        return int(re.search(r"\d+", last[0])[0]), int(result)
    if call in ("pread64", "fadvise64"):
        return None
    if call == "mmap" and not ("PROT_WRITE" in arguments and "MAP_SHARED" in arguments):
        return None
    raise AssertionError(f"cannot tell where this writes: {call}({arguments})")


def calls_on_files(directory):
    """For each call on an HDF5 file: the thread's trace, the file, and the parts of the line."""
    for trace in Path(directory).iterdir():
        for line in trace.read_text().splitlines():
            found, paths = LINE.match(line), PATH.findall(line)
            if found and paths:
                yield trace, paths[-1], found.groups()


def writers(directory, stripe_bytes):
    """For each HDF5 file, the hosts that wrote into each of its stripes."""
    files = collections.defaultdict(lambda: collections.defaultdict(set))
    for trace, path, call in calls_on_files(directory):
        start, length = written_range(*call) or (0, 0)
        if length > 0:
            for stripe in range(start // stripe_bytes, -(-(start + length) // stripe_bytes)):
                files[SUFFIX.sub("", path)][stripe].add(trace.stem)
    return files


def cached_drafts(directory):
    """The hosts and unfinished files of which a host has read pages, and not dropped them."""
    cached = {}
    for trace, path, (call, arguments, _) in calls_on_files(directory):
        if SUFFIX.search(path) and (call == "pread64" or "DONTNEED" in arguments):
            cached[trace, SUFFIX.sub("", path)] = call == "pread64"
    return {(trace.stem, path) for (trace, path), is_cached in cached.items() if is_cached}
