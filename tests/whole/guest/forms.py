"""The forms in which a series is written, each as the step that it takes in each turn."""

from typing import Callable, NamedTuple

from plans import Step


def adding(verb):
    return lambda turn: (verb, turn)


def changing(verb):
    return lambda turn: (verb, min(turn, 1))


def adding_and_removing(turn):
    return ("remove", turn - 3) if turn >= 3 and turn % 2 else ("create", turn)


def extending(first_rows):
    """Every fourth batch takes the place of the one before it."""
    def action(turn):
        batch = turn - (turn + 1) // 4 - 1
        return ("history", first_rows + 50 * batch, 50) if turn else ("history", 0, first_rows)
    return action


class Form(NamedTuple):
    name: str
    action: Callable  # Gives a turn's verb and iteration, and for a history the number of rows.
    options: dict = {}

    def step(self, series, turn, first_stamp=0):
        verb, id, *rows = self.action(turn)
        return Step(verb, series, id, first_stamp + turn, *rows, options=self.options)


MPIO = {"engine": "mpio"}
SUBFILES = {"subfiles": 2}
FORMS = {
    "new": Form("sim", adding("create")),
    "new-mpio": Form("sim", adding("create"), MPIO),
    "new-subfiles": Form("sim", adding("create"), SUBFILES),
    "new-background": Form("sim", adding("background")),
    "replace": Form("sim", changing("create")),
    "replace-mpio": Form("sim", changing("create"), MPIO),
    "replace-subfiles": Form("sim", changing("create"), SUBFILES),
    "replace-background": Form("sim", changing("background"), {"compression": "gzip"}),
    "append": Form("sim", changing("append")),
    "read_write": Form("sim", changing("read_write")),
    "read_write-mpio": Form("sim", changing("read_write"), MPIO),
    "remove": Form("sim", adding_and_removing),
    "keep_last": Form("sim", adding("create"), {"keep_last": 2}),
    "keep_last-mpio": Form("sim", adding("create"), {"keep_last": 1, **MPIO}),
    "one-add": Form("sim.h5", adding("create")),
    "one-replace": Form("sim.h5", changing("create")),
    "one-read_write": Form("sim.h5", changing("read_write")),
    "one-keep_last": Form("sim.h5", adding("background"), {"keep_last": 2}),
    "history": Form("sim", extending(50)),
    "history-large": Form("sim", extending(280_000)),  # Above 4 MiB it is changed in place.
}
