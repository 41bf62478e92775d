"""`cistern recover`, on a journal that is made here from its description in the docs."""

import fcntl
import struct
import zlib
from pathlib import Path

import h5py
import numpy as np

from parts import main
from support import Case

FILE = Path("history.h5")


def checked(part, salt):
    return part + struct.pack("<Q", zlib.crc32(part) ^ salt)


class Recover(Case):
    def setUp(self):
        """Leaves the file as a job does that is killed after it has overwritten the values."""
        super().setUp()
        with h5py.File(FILE, "w") as file:
            address = file.create_dataset("data/0/x", data=np.full(8, 3, "u1")).id.get_offset()
        self.committed = FILE.read_bytes()
        size, token = len(self.committed), 2**63 + 5
        data = self.committed[:address] + bytes([9] * 8) + self.committed[address + 8:]
        data += checked(struct.pack("<QQ", address, 8) + bytes([3] * 8), token)
        data += checked(b"CSTNJRNL" + struct.pack("<QQQ", token, size, size), len(data))
        FILE.write_bytes(data)

    def test_restores_the_last_commit_once(self):
        self.assertIn("restored", self.cistern("recover", FILE).stdout)
        self.assertEqual(FILE.read_bytes(), self.committed)
        self.assertIn("nothing to recover", self.cistern("recover", ".").stdout)

    def test_other_commands_read_the_last_commit_without_it(self):
        self.cistern("repack", FILE, "-c", "gzip", "-d", "copy")
        with h5py.File("copy" / FILE) as copy, h5py.File(FILE) as original:
            self.assertEqual((copy["data/0/x"][0], original["data/0/x"][0]), (3, 9))
        self.assertNotIn("9", self.cistern("stats", FILE).stdout)

    def test_is_refused_while_a_job_writes(self):
        with open(FILE, "r+b") as file:
            fcntl.lockf(file, fcntl.LOCK_EX)
            self.assertIn("another job", self.cistern("recover", FILE, status=2).stderr)
        self.assertNotEqual(FILE.read_bytes(), self.committed)


if __name__ == "__main__":
    main()
