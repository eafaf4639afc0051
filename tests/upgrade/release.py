"""Runs the code of the first release, which is taken from this repository's history."""

import subprocess
import sys
from functools import partial
from pathlib import Path
from unittest.mock import patch

from skerry.cli.demo.process import NO_DNS_FORWARDING
from skerry.host import programs

COMMIT = "4a32a96"
_HERE = Path(__file__).parent


def is_in_history():
    try:
        found = subprocess.run(
            _git("cat-file", "-e", f"{COMMIT}^{{commit}}"), capture_output=True, timeout=60
        )
    except FileNotFoundError:
        return False
    return found.returncode == 0


class Release:
    def __init__(self, directory):
        """Unpack the release's source and test helpers into an empty directory."""
        archive = directory / "release.tar"
        programs.run(*_git("archive", "--output", archive, COMMIT, "src", "tests"))
        programs.run("tar", "--extract", "--file", archive, "--directory", directory)
        # -P keeps the working directory, which may be this checkout, off the import path.
        self.python = ["env", f"PYTHONPATH={directory}/src:{directory}", sys.executable, "-P"]
        where = "import skerry, tests; print(skerry.__file__, tests.__file__, sep='\\n')"
        for file in programs.run(*self.python, "-c", where).splitlines():
            assert Path(file).is_relative_to(directory), f"{file} is not the release's."

    def skerry(self, state_dir, *arguments):
        """Return the command line of one of the release's commands."""
        if NO_DNS_FORWARDING in arguments:  # The release has no resolver, and no such setting.
            at = arguments.index(NO_DNS_FORWARDING)
            arguments = (*arguments[: at - 1], *arguments[at + 1 :])
        return ["env", f"SKERRY_STATE_DIR={state_dir}", *self.python, "-m", "skerry", *arguments]

    def installed_for(self, process):
        """Return a context in which a `SkerryProcess` starts the release's code."""
        return patch.object(process, "_command", partial(self.skerry, process.state.path))

    def populate(self, state_dir, report, *arguments):
        """Make a simulated cloud with pending operations. See populate.py."""
        command = [*self.python, _HERE / "populate.py", state_dir, report, *arguments]
        done = subprocess.run(command, capture_output=True, text=True, timeout=500)
        assert report.exists(), done.stderr


def _git(*arguments):
    root = _HERE.parents[1].resolve()
    # The tests run as root, and the checkout may belong to another user.
    return ["git", "-c", f"safe.directory={root}", "-C", root, *arguments]
