"""Which names an SMB share can have, and where smbd finds the share of each."""

import re
from collections.abc import Iterable
from pathlib import Path

from skerry.core.errors import DriverError
from skerry.share.drivers.ledger.records import Entry

EXPORTS = Path("/exports")

_RESERVED = ("global", "globals", "homes", "printers", "ipc$", "admin$")
_MAX_CHARACTERS, _MAX_BYTES = 80, 255  # The limits of Windows, and of a file's name.
_FORBIDDEN = '"%*+,/:;<=>?[\\]|'
# Samba strips white space from the ends of a name, and shortens a run of it.
_MISREAD = re.compile(rf"[{re.escape(_FORBIDDEN)}]|^ | $|  |^\.*$")


def is_valid(name: str) -> bool:
    """Return whether a name is safe as a section of smb.conf, and as the name of a directory."""
    return (
        name.isprintable()
        and len(name) <= _MAX_CHARACTERS
        and len(name.encode()) <= _MAX_BYTES
        and not _MISREAD.search(name)
        and _compared(name) not in _RESERVED
    )


def servable(entries: Iterable[Entry]) -> list[Entry]:
    """Return the entries with a valid name. Of two that Samba cannot tell apart, the first."""
    found: dict[str, Entry] = {}
    for entry in entries:
        if is_valid(entry.name):
            found.setdefault(_compared(entry.name), entry)
    return list(found.values())


def require_servable(entry: Entry, served: Iterable[Entry]) -> None:
    if not is_valid(entry.name):
        raise DriverError(
            f"An SMB share cannot be named {entry.name!r}. A name has up to {_MAX_CHARACTERS} "
            f"characters, none of {_FORBIDDEN}, and only single spaces between words. "
            f"These are reserved: {', '.join(_RESERVED)}."
        )
    if other := namesake(entry, served):
        raise DriverError(
            f"The share server already has the SMB share '{other.name}'. Samba ignores case and "
            f"spaces, so it cannot tell '{entry.name}' from that."
        )


def namesake(entry: Entry, served: Iterable[Entry]) -> Entry | None:
    """Return another entry that clients reach under this one's name."""
    others = (each for each in served if each is not entry)
    return next((each for each in others if _compared(each.name) == _compared(entry.name)), None)


def directory_of(entry: Entry) -> Path:
    """Return where a share is mounted in smbd's sandbox."""
    return EXPORTS / entry.name


def _compared(name: str) -> str:
    return name.replace(" ", "").casefold()
