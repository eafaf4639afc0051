"""Making one directory the same as another."""

from pathlib import Path

from skerry.host import programs
from skerry.host.requirements import Program

REQUIREMENT = Program("rsync", "rsync")

_SECONDS = 24 * 3600
EVERYTHING = ("--archive", "--hard-links", "--acls", "--xattrs", "--numeric-ids", "--sparse")


def mirror(source: Path, target: Path, *options: str) -> None:
    """Make `target` the same as `source`. Files change in place, so open ones stay readable."""
    exactly = ("--delete", "--modify-window=-1", "--inplace", "--no-whole-file")
    programs.run("rsync", *EVERYTHING, *exactly, *options, f"{source}/", target, timeout=_SECONDS)
