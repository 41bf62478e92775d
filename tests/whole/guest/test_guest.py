"""scripts/guest passes on a command's words, output and status, and leaves nothing behind."""

import os
import select
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

GUEST = Path(__file__).resolve().parents[3] / "scripts/guest"
PATIENCE = 900


class Guest(unittest.TestCase):
    def setUp(self):
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory(" a,b")))
        self.environment = {**os.environ, "TMPDIR": str(self.directory), "WORD": "$it's"}

    def test_only_the_shared_directory_keeps_what_a_command_writes(self):
        (self.directory / "shared").mkdir()
        script = 'echo "$0" >shared/kept && touch lost && echo "$WORD" $(ls /sys/class/net); exit 7'
        result = subprocess.run([GUEST, "--share", "shared", "sh", "-c", script, "`two words`"],
                                cwd=self.directory, env=self.environment, text=True,
                                stdout=subprocess.PIPE, timeout=PATIENCE)
        self.assertEqual((result.returncode, result.stdout), (7, "$it's lo\n"))
        self.assertEqual(os.listdir(self.directory), ["shared"])
        self.assertEqual((self.directory / "shared/kept").read_text(), "`two words`\n")

    def test_a_signal_ends_the_emulator(self):
        for number, status in [(signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)]:
            with subprocess.Popen(["env", "--default-signal", GUEST, "sh", "-c",
                                   "echo up; sleep infinity"], env=self.environment, text=True,
                                  stdout=subprocess.PIPE) as guest:
                try:
                    self.assertEqual(guest.stdout.readline(), "up\n")
                finally:
                    guest.send_signal(number)
                self.assertEqual(guest.wait(PATIENCE), status)
                # The emulator has the pipe open for as long as it lives.
                self.assertTrue(select.select([guest.stdout], [], [], PATIENCE)[0])
                self.assertEqual(guest.stdout.read(), "")
            self.assertEqual(os.listdir(self.directory), [])


if __name__ == "__main__":
    unittest.main(verbosity=2)
