"""A share's size and use for SMB clients, through Samba's `dfree command`."""

import shlex
from pathlib import Path, PurePath

from skerry.core import files
from skerry.host import btrfs
from skerry.share.drivers.btrfs.local_server import LocalServer
from skerry.share.drivers.btrfs.sizes.records import SIZES, Record
from skerry.share.drivers.ledger.records import Entry

# It prints what `sizes/statfs.py` answers. If it prints nothing, Samba asks the kernel.
_SCRIPT = """\
#!/bin/sh
set -e
read reserved <{group}/rsv_data
read referenced <{group}/referenced
read limit <{group}/max_referenced
size=$limit
[ ! -e {record} ] || read size <{record}
[ $size -gt 0 ]
[ $limit -gt 0 ] || limit=$size
free=$((limit - referenced - reserved))
for most in $size $(($(stat --file-system --format '%a * %S' .))); do
  free=$((free < most ? free : most))
done
echo $((size / 1024)) $((free > 0 ? free / 1024 : 0)) 1024
"""
_SIZES_INSIDE = Path("/", SIZES)


def settings(local: LocalServer, entry: Entry) -> dict[str, str]:
    return {"dfree command": str(Path("/state", _script_of(entry)))}


def mounts(local: LocalServer, entry: Entry) -> dict[Path, Path]:
    groups = btrfs.quota_directory(local.top(entry.subvolume.disk)).parent
    return {_SIZES_INSIDE: local.directory / SIZES, _groups_inside(entry): groups}


def prepare(local: LocalServer, entry: Entry) -> None:
    """Write a share's script. Samba passes no argument that would tell the shares apart."""
    script = local.directory / "smb" / _script_of(entry)
    for directory in (script.parent, local.directory / SIZES):
        directory.mkdir(parents=True, exist_ok=True)
        directory.chmod(0o755)  # smbd runs it as the client's user.
    if (path := local.path(entry.subvolume)).exists():
        text = _SCRIPT.format(
            group=shlex.quote(str(_groups_inside(entry) / btrfs.quota_directory(path).name)),
            record=_SIZES_INSIDE / Record.of(local.directory, path).key,
        )
        if not script.exists() or script.read_text() != text:
            with files.building(script) as new:
                new.write_text(text)
                new.chmod(0o755)


def remove(local: LocalServer, entry: Entry) -> None:
    files.remove(local.directory / "smb" / _script_of(entry))


def _script_of(entry: Entry) -> Path:
    return Path("dfree", PurePath(entry.subvolume.path).name)


def _groups_inside(entry: Entry) -> Path:
    return Path(f"/quota-{entry.subvolume.disk}")
