"""Finding regions, services and endpoints. Skerry's own are not stored, and cannot be changed."""

import hashlib
from functools import cache
from typing import TypeVar

from skerry.core.errors import Forbidden
from skerry.core.table import Table
from skerry.identity.api_common import IdentityCall
from skerry.identity.service import REGION
from skerry.identity.tables import Endpoint, Identified, Region, Service

C = TypeVar("C", bound=Identified)

INTERFACES = ("public", "internal", "admin")


def list_entries(call: IdentityCall, table: Table[C]) -> list[C]:
    own = [each for each in _own_entries(call) if isinstance(each, table.record)]
    return [*own, *table.all(call.tx)]


def get_entry(call: IdentityCall, table: Table[C], entry_id: str) -> C:
    for entry in list_entries(call, table):
        if entry.id == entry_id:
            return entry
    raise table.not_found(entry_id)


def get_changeable(call: IdentityCall, table: Table[C], entry_id: str) -> C:
    if (stored := table.find(call.tx, get_entry(call, table, entry_id).id)) is None:
        raise Forbidden(f"The {table.noun} {entry_id} is Skerry's own, and cannot be changed.")
    return stored


def own_service_id(kind: str) -> str:
    return _stable_id(kind)


def _own_entries(call: IdentityCall) -> list[Identified]:
    """The URLs begin as the client's own did, so port forwarding works."""
    entries: list[Identified] = [Region(id=REGION)]
    for kind, name, path in call.service.catalog:
        entries.append(service := Service(id=own_service_id(kind), type=kind, name=name))
        entries += [
            Endpoint(
                id=_stable_id(f"{kind} {interface}"),
                service_id=service.id,
                interface=interface,
                region_id=REGION,
                url=call.origin + path,
            )
            for interface in INTERFACES
        ]
    return entries


@cache
def _stable_id(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:32]
