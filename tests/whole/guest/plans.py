"""Plans for guest-job, and a model of what they leave in a series.

A plan has a `Step` on each line. For each step the job then logs a line: `done`, what it has
restored, or the error.

The *state* of a series maps each iteration to the stamps of the commits that have made it: one that
replaces it starts anew, and one that changes it adds its stamp. In a history, it maps the first
step of each batch of rows to their stamp and their number.
"""

import json
import os
import subprocess
from pathlib import Path
from typing import NamedTuple

# A single rank starts far sooner without a launcher.
ALONE = ["env", "OMPI_MCA_ess_singleton_isolated=1"]
ENVIRONMENT = {**os.environ, "OMPI_MCA_mpi_yield_when_idle": "1"}


class Step(NamedTuple):
    verb: str  # create, background, append, read_write, remove, restore or history
    series: Path
    id: int
    stamp: int
    rows: int = 4
    options: dict = {}

    @classmethod
    def parse(cls, line):
        verb, series, *numbers, options = line.split(maxsplit=5)
        return cls(verb, Path(series.strip('"')), *map(int, numbers), json.loads(options))

    def line(self):
        options = json.dumps({"stripe_bytes": 65536, **self.options})
        return f'{self.verb} "{self.series}" {self.id} {self.stamp} {self.rows} {options}\n'

    def states_from(self, state):
        """The states that a series goes through in this step."""
        if self.verb == "history":
            state = {first: rows for first, rows in state.items() if first < self.id}
            yield {**state, self.id: (self.stamp, self.rows)}
        elif self.verb == "remove":
            yield without(state, self.id)
        elif self.verb != "restore":
            kept = state.get(self.id, ()) if self.verb in ("append", "read_write") else ()
            state = {**state, self.id: (*kept, self.stamp)}
            yield state
            while len(state) > self.options.get("keep_last", len(state)):
                state = without(state, min(state))
                yield state


def without(state, *ids):
    return {id: stamps for id, stamps in state.items() if id not in ids}


def state_after(steps, state=None):
    state = state or {}
    for step in steps:
        *_, state = state, *step.states_from(state)
    return state


def save(plan, steps):
    plan.write_text("".join(step.line() for step in steps))


def load(plan):
    return list(map(Step.parse, plan.read_text().splitlines()))


def outcomes(plan):
    """The whole lines that the job has logged."""
    log = plan.with_suffix(".log")
    return log.read_text().split("\n")[:-1] if log.exists() else []


def restored(state):
    """What a job logs when it restores a series in this state."""
    return f"restored {max(state)} {state[max(state)][-1]}" if state else "found nothing"


def command(programs, plan, ranks=1, log=None):
    launcher = ["mpirun", "-n", ranks] if ranks > 1 else ALONE
    log = log or plan.with_suffix(".log")
    return list(map(str, [*launcher, programs / "guest-job", plan, log]))


def run(programs, plan, steps, ranks=1):
    """Takes the steps in the plan's directory, and returns their outcomes."""
    save(plan, steps)
    plan.with_suffix(".log").unlink(missing_ok=True)
    result = subprocess.run(command(programs, plan, ranks), cwd=plan.parent, env=ENVIRONMENT,
                            stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=900)
    assert result.returncode == 0, result.stderr
    return outcomes(plan)
