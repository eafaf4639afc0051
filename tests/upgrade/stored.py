"""A small cloud that the release made, kept as text for a clone that has no history.

`python -m tests.upgrade.stored` makes it anew. Its passwords and tokens open nothing else.
"""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.upgrade.release import Release

DIRECTORY = Path(__file__).with_name("format_1")
REPORT = DIRECTORY / "report.json"
_DATABASE, _FILES = DIRECTORY / "database.sql", DIRECTORY / "files.json"


def unpack(state_dir):
    for name, content in json.loads(_FILES.read_text()).items():
        (file := state_dir / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(bytes(content) if isinstance(content, int) else content.encode())
    with closing(sqlite3.connect(state_dir / "skerry.db")) as database:
        database.executescript(_DATABASE.read_text())


def _pack(state_dir, report):
    with closing(sqlite3.connect(state_dir / "skerry.db")) as database:
        _DATABASE.write_text("".join(f"{statement}\n" for statement in database.iterdump()))
    contents = {}
    for file in sorted(state_dir.rglob("*")):
        if file.is_file() and not file.name.startswith("skerry.db"):
            data = file.read_bytes()
            # An image holds only zeros, so its length is enough.
            contents[str(file.relative_to(state_dir))] = data.decode() if any(data) else len(data)
    _FILES.write_text(json.dumps(contents, indent=0) + "\n")
    REPORT.write_text(report.read_text())


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        state_dir, report = Path(scratch, "state"), Path(scratch, "report.json")
        Release(Path(scratch)).populate(state_dir, report, "--small")
        DIRECTORY.mkdir(exist_ok=True)
        _pack(state_dir, report)
