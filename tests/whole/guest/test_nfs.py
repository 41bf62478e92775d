"""Cistern on two hosts that share NFS: in turn, at once, together, and killed at each rename.

nfs_jobs.py runs the jobs in a guest. This script judges what they have left on the server.
"""

import argparse
import collections
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import plans
import states

HERE = Path(__file__).resolve().parent
SCRIPTS = HERE.parents[2] / "scripts"
# All that a job may be told because another one is writing too.
REFUSAL = "another job|since this Reader opened it|keeps changing"


def judge_in_order(results, series, story, tally):
    """One step has followed another, so all but a killed one must succeed."""
    state = {}
    for index, (role, step, outcome) in enumerate(story):
        if role == "watching":
            running = next(step for role, step, _ in story[index:] if role != "watching")
            assert outcome in map(plans.restored, [state, *running.states_from(state)]) \
                or "keeps changing" in outcome, (outcome, state)
        elif role == "victim":
            path = results / "killed" / series.relative_to("kills")
            allowed = [*step.states_from(state), *[state] * (outcome == "killed")]
            state = states.by_cistern(path)
            assert outcome in ("done", "killed") and state in allowed, (outcome, state, allowed)
            tally["kills"] += outcome == "killed"
            tally["kills that left a file without its name"] += any(
                not path.with_name(backup.stem[1:]).exists()
                for backup in path.parent.glob(".*.replaced"))
        else:
            assert outcome == (plans.restored(state) if step.verb == "restore" else "done"), \
                (step, outcome, state)
            state = plans.state_after([step], state)
    found = states.by_cistern(results / series)
    assert found == state, (found, state)


def judge_race(results, series, story, tally):
    """A step may be refused. In some order, the others explain all that the series holds."""
    done = [step for _, step, outcome in story if outcome == "done" or "is committed" in outcome]
    errors = [outcome for *_, outcome in story if outcome != "done"]
    assert done and all(re.search(REFUSAL, error) for error in errors), set(errors)
    assert not errors or series.parent.name != "new", set(errors)  # They share only the lock.
    tally["commits that were refused for another job's"] += len(errors)
    found = states.by_cistern(results / series)
    last_of_each = [[step for step in done if step.stamp % 2 == job][-1:] for job in (0, 1)]
    if done[0].verb == "history":  # A batch replaces all later ones.
        assert found.items() <= {(step.id, (step.stamp, step.rows)) for step in done}, found
        assert any(max(found) == step.id for step in sum(last_of_each, [])), (found, done)
        return
    expected = plans.state_after(sorted(done, key=lambda step: step.stamp))
    if "keep_last" in done[0].options:  # Neither counts those above its own.
        written = {(step.id, (step.stamp,)) for step in done}
        assert expected.items() <= found.items() <= written, found
    elif series.parent.name == "replace":
        assert found in [plans.state_after(last, expected) for last in last_of_each], (found, done)
    else:
        assert found == expected, (found, expected)


def judge(programs, results):
    """Returns the number of series that are wrong."""
    subprocess.run(["tar", "-xf", "export.tar"], cwd=results, check=True)
    tally = collections.Counter()
    for name, entries in json.loads((results / "stories.json").read_text()).items():
        series = Path(name)
        story = [(role, plans.Step.parse(line), outcome) for role, line, outcome in entries]
        tally["series"] += 1
        tally["commits that returned"] += sum(outcome == "done" for *_, outcome in story)
        try:
            judge_story = judge_race if story[0][0] == "racing" else judge_in_order
            judge_story(results, series, story, tally)
            assert states.by_h5py(results / series) == states.by_cistern(results / series)
            # Only after a day is a file known to be a leftover if its job has not yet locked it.
            hidden = sorted(path.name for path in (results / series).parent.glob(".*"))
            assert not hidden or hidden[-1].endswith(".new"), hidden
            states.check_files(programs, states.files_of(results / series))
        except AssertionError as error:
            print(f"{series} is wrong: {error}")
            tally["series that are wrong"] += 1
    for title, count in sorted(tally.items()):
        print(f"{count:7} {title}")
    (directory,) = results.glob("scratch/*/*")
    subprocess.run([sys.executable, HERE.parent / "scale/judge.py", directory, "stock"], check=True)
    states.check_files(programs, directory.glob("*/*/*.h5"))
    assert tally["kills that left a file without its name"], "no kill has come within a rename"
    return tally["series that are wrong"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="has guest-job, test-scale and cistern")
    parser.add_argument("file_system", choices=["nfs3", "nfs4"])
    parser.add_argument("--effort", type=int, default=1, help="above 1, all cases and more steps")
    arguments = parser.parse_args()
    programs = arguments.build.resolve() / "bin"
    results = Path(tempfile.mkdtemp(prefix=f"{arguments.file_system}-", dir=programs.parent))
    print(f"If the test fails, {results} keeps the files.", flush=True)
    subprocess.run([SCRIPTS / "guest", "--share", results, SCRIPTS / "cluster", "--file-system",
                    arguments.file_system, sys.executable, "-BS", HERE / "nfs_jobs.py", programs,
                    results, str(arguments.effort)], check=True, timeout=3600 * arguments.effort)
    if judge(programs, results):
        sys.exit(1)
    shutil.rmtree(results)


if __name__ == "__main__":
    main()
