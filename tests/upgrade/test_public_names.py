"""A program that was written against the release's manual still runs."""

import importlib
import json
import sys

import pytest

from skerry.host import programs, requirements
from tests.upgrade import signatures

OFFERED = [
    *("skerry.testing.cloud", "skerry.testing.plugin"),
    *("skerry.share.drivers.protocol", "skerry.share.drivers.abilities", "skerry.storage.driver"),
    *("skerry.core.errors", "skerry.core.shelf", "skerry.core.inventory"),
    *("skerry.host.programs", "skerry.host.daemons", "skerry.host.machine"),
    *("skerry.host.requirements", "skerry.host.interfaces"),
    *("skerry.placement.terms", "skerry.placement.filters"),
]


def test_every_name_of_the_release_takes_the_arguments_that_it_took(release):
    released = json.loads(programs.run(*release.python, signatures.__file__, *OFFERED))
    assert len(released) > 200
    present = {}
    for module in map(importlib.import_module, OFFERED):
        for name in vars(module).copy():
            present |= signatures.describe(module, name)
    assert released.keys() - present.keys() == set()
    for name, earlier in released.items():
        kept, added = present[name][: len(earlier)], present[name][len(earlier) :]
        assert list(map(list, kept)) == earlier, name
        assert all(has_default or kind == "VAR_KEYWORD" for _, kind, has_default in added), name


def test_a_requirement_of_the_release_is_still_asked():
    from skerry.host.requirements import Gap, Program, gaps

    class Licence:
        def gap(self):
            return Gap("it has no licence", "buy one")

    absent = Program("no-such-program", "its-package")
    assert absent.gap() == absent.blocker()
    found = requirements.blockers([Licence(), Program("env", "coreutils"), absent])
    assert [each.remedy for each in found] == ["buy one", "sudo apt-get install its-package"]
    assert gaps([Licence()]) == found[:1]


def test_a_shelf_of_the_release_reads_what_it_stored(tmp_path):
    from skerry.core.shelf import Shelf

    (tmp_path / "key.json").write_text("[1, 2]")
    assert Shelf(tmp_path, list[int]).items() == [("key", [1, 2])]


@pytest.mark.parametrize("name", ["testing", "driver_api", "scheduler_api"])
def test_each_public_module_imports_first_and_whole(name):
    programs.run(sys.executable, "-c", f"from skerry.{name} import *")


def test_the_pytest_plugin_does_not_import_the_cloud():
    script = "import sys, skerry.testing.plugin; print('sqlalchemy' in sys.modules)"
    assert programs.run(sys.executable, "-c", script) == "False\n"
