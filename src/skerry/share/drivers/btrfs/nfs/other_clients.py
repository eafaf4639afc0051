"""Finding an export's other clients, which no rule can express, each time that it is rewritten.

Ganesha's configuration has them, so those that an administrator adds later are kept too. But while
a share is read-only, as during a migration, they are read-only there. Their own levels are then in
a file of Skerry's, until the share is writable again.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import structs

from skerry.core import files
from skerry.share.drivers.btrfs.local_server import LocalServer
from skerry.share.drivers.btrfs.nfs import client_blocks
from skerry.share.drivers.btrfs.nfs.client_blocks import Clients
from skerry.share.drivers.btrfs.nfs.configuration import Configuration
from skerry.share.drivers.btrfs.nfs.syntax import Block
from skerry.share.drivers.ledger.records import Entry


@contextmanager
def keeping(
    local: LocalServer, config: Configuration, export: Block, entry: Entry
) -> Iterator[Clients]:
    """Yield the clients of an export, with their own levels, for a block that rewrites it."""
    if (saved := _saved(local, entry)).exists():
        clients = client_blocks.of_blocks(Configuration(saved).top.blocks("CLIENT"))
    elif entry.foreign_directory:
        clients = client_blocks.read(config, export)
    else:  # An export that Skerry made inherits no clients from an administrator's defaults.
        clients = client_blocks.of_blocks(export.blocks("CLIENT"))
    if entry.read_only and clients.shown:
        blocks = client_blocks.from_rules(structs.replace(entry, read_only=False), None, clients)
        text = "".join(f"{block.render()}\n" for block in blocks)
        files.write(saved, text.encode(errors="surrogateescape"))
    yield clients
    entry.other_clients = clients.shown
    if not entry.read_only:
        forget(local, entry)


def forget(local: LocalServer, entry: Entry) -> None:
    files.remove(_saved(local, entry))


def _saved(local: LocalServer, entry: Entry) -> Path:
    return local.directory / "read-only" / f"{entry.export_id}.conf"
