"""Which hosts the metadata of aggregates rules out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from skerry.compute.tables import AGGREGATES, Server
from skerry.core.database import Transaction
from skerry.placement.extra_specs import unmet

_SCOPE, _PROJECTS = "aggregate_instance_extra_specs:", "filter_tenant_id"

_Metadata = dict[str, list[str]]


def aggregate_vetoes(
    tx: Transaction, hosts: Iterable[str], server: Server
) -> Iterator[tuple[str, str]]:
    """Yield each host that is kept for other projects, or lacks what the flavor asks for."""
    specs = server.flavor.extra_specs.items()
    wanted = {key.removeprefix(_SCOPE): value for key, value in specs if key.startswith(_SCOPE)}
    metadata = _metadata_by_host(tx)
    for host in hosts:
        offered = metadata[host]
        projects = [each for key in offered if key.startswith(_PROJECTS) for each in offered[key]]
        if projects and server.project_id not in projects:
            yield host, "is kept for other projects"
        for key, value in wanted.items():
            # Under another name, since `unmet` reads a colon in a key as a scope.
            if unmet({"value": value}, {"value": offered.get(key)}):
                yield host, f"is in no aggregate with {key}={value}"


def _metadata_by_host(tx: Transaction) -> dict[str, _Metadata]:
    """Gather the values of all of a host's aggregates. Commas separate several in one."""
    found: dict[str, _Metadata] = defaultdict(dict)
    for aggregate in AGGREGATES.all(tx):
        for host in aggregate.hosts:
            for key, value in aggregate.metadata.items():
                found[host].setdefault(key, []).extend(map(str.strip, value.split(",")))
    return found
