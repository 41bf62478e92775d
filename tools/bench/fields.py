"""What cistern-bench does too: the values of the workload `packed`, and warming memory."""

import mmap
from typing import Any

import numpy as np


def wave(positions: Any) -> Any:
    """Parabolic arcs in [-1, 1]."""
    phase = (positions % 512 - 256).astype(np.float32) / 256
    return 4 * phase * (1 - abs(phase))


def smooth_fields(count: int, shape: tuple[int, int, int], first_x: int) -> Any:
    """Tiles that start at `first_x` along the last axis. They are smooth, plus noise."""
    z, y, x = np.ogrid[:shape[0], :shape[1], first_x:first_x + shape[2]]
    noise = np.random.default_rng(first_x).random((count, *shape), np.float32)
    return wave(z + 64) * wave(y + 128) * wave(x) + noise / 8192


def warm_memory(size: int) -> mmap.mmap:
    """On a virtual machine, memory that has long been free is slow to touch. Close the result."""
    memory = mmap.mmap(-1, size + 1, mmap.MAP_PRIVATE)
    memory.madvise(mmap.MADV_HUGEPAGE)
    np.frombuffer(memory, np.uint8)[::mmap.PAGESIZE] = 1
    return memory
