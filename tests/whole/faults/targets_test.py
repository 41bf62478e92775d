"""What targets_test.cpp has Python do."""

import os
import struct

import h5py
import numpy as np

ACL = struct.pack("<I" + 5 * "HHi", 2, 1, 6, -1, 2, 4, 12345, 4, 0, -1, 16, 4, -1, 32, 0, -1)


def other_group():
    return 4321 if os.geteuid() == 0 else os.getgroups()[-1]


def give_permissions(path):
    os.chown(path, -1, other_group())
    os.setxattr(path, "system.posix_acl_access", ACL)
    os.setxattr(path, "user.project", b"x")


def check_permissions_and_restrict(path):
    assert (os.stat(path).st_mode & 0o777, os.stat(path).st_gid) == (0o640, other_group())
    assert os.getxattr(path, "system.posix_acl_access") == ACL
    assert os.getxattr(path, "user.project") == b"x"
    os.removexattr(path, "system.posix_acl_access")
    os.chmod(path, 0o600)
    os.setxattr(os.path.dirname(path), "system.posix_acl_default", ACL)


def check_restricted(path):
    assert os.stat(path).st_mode & 0o777 == 0o600 and os.listxattr(path) == ["user.project"]


def write_in_the_latest_format(path):
    with h5py.File(path, "w", libver="latest") as f:
        f.create_dataset("data/1/a", data=np.arange(5, dtype="u8"), maxshape=(None,), chunks=(4,))


def check_extended(f):
    a, b = f["data/1/a"], f["data/1/b"]
    assert list(a[:5]) == list(range(5)) and len(b) >= 10 and list(a[5:]) == list(b)
