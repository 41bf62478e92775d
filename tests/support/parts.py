"""Cases that need something optional, for unittest, and as a plugin of pytest.

`APART` in CMake gives each part a run of its own. A run that skips a case ends with status 77,
which CTest shows as skipped.
"""

import os
import sys
import unittest
from pathlib import Path

SKIPPED = 77


def needs(part, is_present, absence):
    """A decorator for a case, or for a class of them."""
    def decorate(case):
        case.parts = {part, *getattr(case, "parts", ())}
        return unittest.skipUnless(is_present, absence)(case)
    return decorate


DATA = Path(os.environ.get("CISTERN_TEST_DATA") or "no-data")
needs_data = needs("data", DATA.is_dir(), "CISTERN_TEST_DATA names no directory")


def belongs_to_this_run(case, owner):
    parts = {*getattr(case, "parts", ()), *getattr(owner, "parts", ())}
    wanted = os.environ.get("CISTERN_TEST_PART")
    apart = os.environ.get("CISTERN_TEST_APART", "").split()
    return (not wanted or wanted in parts) and parts.isdisjoint(apart)


class Loader(unittest.TestLoader):
    def getTestCaseNames(self, owner):
        return [name for name in super().getTestCaseNames(owner)
                if belongs_to_this_run(getattr(owner, name), owner)]


def main():
    result = unittest.main(exit=False, verbosity=2, testLoader=Loader()).result
    if not result.wasSuccessful() or not (result.testsRun or result.skipped):
        sys.exit(1)
    sys.exit(SKIPPED if result.skipped else 0)


def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if belongs_to_this_run(item.function, item.cls)]


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.exitstatus == 0 and reporter.stats.get("skipped"):
        session.exitstatus = SKIPPED
