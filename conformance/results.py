"""From Tempest's stream of results to results.tsv, failures.txt and a count."""

import io
from collections import Counter
from pathlib import Path
from typing import Any

import subunit
import testtools

_OUTCOMES = {"success": "passed", "xfail": "passed", "skip": "skipped"}


def report(stream: bytes, known_failures: Path, out: Path) -> bool:
    """Return whether any test passed, and none failed that is not known to."""
    lines = [line for path in known_failures.glob("*.txt") for line in path.read_text().split("\n")]
    known = {_name(line.partition("#")[0]) for line in lines}
    counts: Counter[str] = Counter()
    with (out / "results.tsv").open("w") as table, (out / "failures.txt").open("w") as failures:
        for test in _tests(stream):
            outcome, name = _OUTCOMES.get(test["status"], "failed"), _name(test["id"])
            counts[outcome] += 1
            print(outcome, name, " ".join(_detail(test, "reason").split()), sep="\t", file=table)
            if outcome == "failed":
                counts["unexpected"] += name not in known
                print("failed, as is known:" if name in known else "FAILED", name)
                print(f"===== {name}\n{_detail(test, 'traceback')}", file=failures)
    print(f"The details are in {out}.")
    print(f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")
    return bool(counts["passed"]) and not counts["unexpected"]


def _tests(stream: bytes) -> list[dict[str, Any]]:
    tests: list[dict[str, Any]] = []
    sink = testtools.StreamToDict(tests.append)
    sink.startTestRun()
    subunit.ByteStreamToStreamResult(io.BytesIO(stream), non_subunit_name="stdout").run(sink)
    sink.stopTestRun()
    return sorted((test for test in tests if test["status"] != "exists"), key=lambda t: t["id"])


def _name(test_id: str) -> str:
    """Leave out the tags in brackets."""
    return test_id.partition("[")[0].strip()


def _detail(test: dict[str, Any], name: str) -> str:
    return test["details"][name].as_text() if name in test["details"] else ""
