"""`skerry status`: a client of the public API, signed in as the administrator."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from skerry.cli import printing, sign_in
from skerry.node.credentials import ADMIN_CLOUD
from skerry.node.status_reply import BackendStatus, Status

_FIGURES = ("total", "used", "provisioned", "reserved", "room")


def show(state_dir: Path | None, *, as_json: bool) -> int:
    """Return the exit status, which is 1 if a back end cannot run or a disk is full."""
    api = sign_in.client(state_dir, ADMIN_CLOUD)
    status = msgspec.convert(api.get("/skerry/v1/status"), Status)
    if as_json:
        printing.as_json(status)
    else:
        printing.lines(_tell(status))
    is_full = any(disk.state == "full" for disk in status.disks)
    return int(is_full or any(backend.outage for backend in status.backends))


def _tell(status: Status) -> Iterator[str]:
    drivers = "simulated" if status.simulated else "real"
    for node in status.nodes:
        state = f"{node.state} at {node.address}" if node.address else node.state
        runs = f"Skerry {node.version}, {node.database}, {drivers} drivers"
        yield f"Node {node.name} is {state}: {runs}."
    yield ""
    heading = ["service", "back end", "zone", "state", *_FIGURES, "unit"]
    yield from printing.columns([heading, *(row for b in status.backends for row in _rows(b))])
    yield from (backend.outage for backend in status.backends if backend.outage)
    yield from (f"Warning: {warning}" for warning in status.warnings)
    yield ""
    if (repository := status.repository) and repository.is_in_state_directory:
        yield f"Backups go to {repository.address}, on this same machine. Set backup.repository."
    elif repository:
        yield f"Backups go to {repository.address}."
    yield f"Running operations: {status.operation_count or 'none'}."
    yield from printing.columns(
        [
            [each.name, each.resource_id, f"since {each.changed_at:%H:%M:%S} UTC"]
            for each in status.operations
        ]
    )


def _rows(backend: BackendStatus) -> Iterator[list[str]]:
    where = [backend.zone or "-", backend.state]
    if not backend.pools:
        yield [backend.service, backend.name, *where]
    for pool in backend.pools:
        for capacity in pool.capacity:
            figures = (getattr(capacity, name) for name in _FIGURES)
            shown = ["-" if figure is None else f"{figure:.12g}" for figure in figures]
            yield [backend.service, pool.name, *where, *shown, capacity.unit]
