"""cistern tune. Which options win depends on the machine, so only their form is judged."""

import os
import tomllib
from pathlib import Path

from parts import main
from support import Case


class Tune(Case):
    def test_prints_the_fastest_as_an_options_file_and_leaves_nothing(self):
        Path("100% new").mkdir()
        text = self.cistern("tune", "100% new", "--mebibytes", 1, ranks=3).stdout
        self.assertEqual(os.listdir("100% new"), [])
        self.assertIn("3 ranks with 1", text)
        rows = {words[3]: float(words[1]) for line in text.splitlines()[2:5]
                if (words := line.split(maxsplit=3))}
        self.assertEqual(list(rows),
                         ["the defaults", "writers_per_node = 1", "writers_per_node = 3"])
        chosen = ", ".join(f"{key} = {value}" for key, value in tomllib.loads(text).items())
        self.assertLessEqual(rows[chosen or "the defaults"], 1.07 * min(rows.values()))

    def test_writes_less_when_time_is_short(self):
        text = self.cistern("tune", ".", "--seconds", 1, "--mebibytes", 4096).stdout
        self.assertNotIn("4.0 GiB", text)
        self.assertEqual(tomllib.loads(text), {})

    def test_a_missing_directory_is_one_error(self):
        result = self.cistern("tune", "missing", ranks=2, status=2)
        self.assertEqual(result.stderr.count('there is no directory "missing"'), 1)
        self.assertEqual(os.listdir(), [])


if __name__ == "__main__":
    main()
