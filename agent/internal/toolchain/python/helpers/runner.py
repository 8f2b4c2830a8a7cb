"""Runs pytest, unittest or Django's tests, and writes each result as a line of JSON.

The arguments are the report, a file that lists the tests to keep to, the runner and the runner's own.
"""

from __future__ import annotations

import builtins
import importlib.util
import json
import os
import runpy
import sys
import unittest
from collections.abc import Iterator
from typing import Any, NoReturn


def write(unit: str, name: str, status: str, detail: str = "", line: int = 0) -> None:
    REPORT.write(json.dumps({"unit": unit, "name": name, "status": status, "detail": detail, "line": line}) + "\n")
    REPORT.flush()


def wanted(unit: str, name: str) -> bool:
    return not SELECTED or [unit, name] in SELECTED or [unit, ""] in SELECTED


class Plugin:
    root = ""

    def split(self, nodeid: str) -> tuple[str, str]:
        file, _, name = nodeid.partition("::")
        return os.path.normpath(os.path.join(self.root, file)), name

    def pytest_configure(self, config: Any) -> None:
        self.root = str(config.rootdir)

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        items[:] = [item for item in items if wanted(*self.split(item.nodeid))]

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            write(self.split(report.nodeid)[0], "", report.outcome, report.longreprtext)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.when == "call" or not report.passed:
            write(*self.split(report.nodeid), report.outcome, report.longreprtext, (report.location[1] or 0) + 1)


def identify(test: unittest.TestCase) -> tuple[str, str]:
    test = getattr(test, "test_case", test)  # of a subtest
    module = type(test).__module__
    if module == "unittest.loader":
        # It stands for a module that failed to load.
        return test._testMethodName.replace(".", "/") + ".py", ""
    return getattr(sys.modules.get(module), "__file__", None) or module, test.id().replace(module + ".", "", 1)


def each(suite: unittest.TestSuite | unittest.TestCase) -> Iterator[unittest.TestCase]:
    if isinstance(suite, unittest.TestCase):
        yield suite
    else:
        for test in suite:
            yield from each(test)


class Result(unittest.TextTestResult):
    def addSuccess(self, test: unittest.TestCase) -> None:
        super().addSuccess(test)
        write(*identify(test), "passed")


class Runner(unittest.TextTestRunner):
    resultclass: Any = Result

    def run(self, test: unittest.TestSuite | unittest.TestCase) -> Any:
        if SELECTED:
            test = unittest.TestSuite(one for one in each(test) if wanted(*identify(one)))
        result = super().run(test)
        for one, _ in result.skipped + result.expectedFailures:
            write(*identify(one), "skipped")
        for one, trace in result.errors + result.failures:
            write(*identify(one), "failed", trace)
        for one in result.unexpectedSuccesses:
            write(*identify(one), "failed", "unexpected success")
        return result


def refuse_question(prompt: object = "", /) -> NoReturn:
    """Django asks before it destroys a test database that is there, and that is for the user to answer."""
    sys.exit(f"Django asks a question; run `manage.py test` yourself, and answer it: {prompt}")


if __name__ == "__main__":
    REPORT = open(sys.argv[1], "w", encoding="utf-8")
    with open(sys.argv[2], encoding="utf-8") as listing:
        SELECTED: list[list[str]] = json.load(listing)
    del sys.argv[:3]
    sys.path[0] = os.getcwd()  # as with python -m
    if not importlib.util.find_spec(sys.argv[0]):
        sys.exit("No module named " + sys.argv[0])
    if sys.argv[0] == "django":
        # Django's runner takes this one, and so does a project's own that builds on it.
        unittest.TextTestRunner = Runner  # type: ignore[misc]
        builtins.input = refuse_question
        sys.argv[:2] = ["manage.py", "test"]
        runpy.run_path("manage.py", run_name="__main__")
        sys.exit()
    if sys.argv[0] == "unittest":
        unittest.main(module=None, testRunner=Runner)
    import pytest

    sys.exit(pytest.main(sys.argv[1:], plugins=[Plugin()]))
