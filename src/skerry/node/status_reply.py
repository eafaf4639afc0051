"""The reply of `skerry status`. It is apart from `status.py`, so the command loads no service."""

from datetime import datetime

from msgspec import Struct


class Capacity(Struct, frozen=True, kw_only=True):
    """The capacity of a pool or a host in one unit. A figure that is not measured is None."""

    unit: str
    total: float | None
    used: float | None
    provisioned: float
    reserved: float | None
    room: float | None  # What may still be promised.


class Pool(Struct, frozen=True):
    name: str
    capacity: list[Capacity]


class BackendStatus(Struct, frozen=True, kw_only=True):
    service: str
    name: str
    zone: str | None  # None for the network, which spans them.
    state: str
    outage: str | None
    pools: list[Pool]  # A compute host is its own one pool.
    node: str = ""  # The one that runs it.


class Zone(Struct, frozen=True):
    name: str
    services: dict[str, str]  # The state of each.


class Node(Struct, frozen=True):
    name: str
    state: str
    address: str | None  # None if it runs alone.
    version: str
    database: str


class Disk(Struct, frozen=True, kw_only=True):
    node: str
    holds: list[str]
    state: str  # "ok", "low" or "full".
    total: float  # In GiB.
    free: float


class Running(Struct, frozen=True, kw_only=True):
    name: str
    resource_id: str
    project_id: str
    changed_at: datetime


class BackupRepository(Struct, frozen=True):
    address: str
    is_in_state_directory: bool


class Status(Struct, frozen=True, kw_only=True):
    simulated: bool
    nodes: list[Node]
    zones: list[Zone]
    backends: list[BackendStatus]
    operations: list[Running]  # The oldest.
    operation_count: int
    dns_upstreams: list[str] = []  # Where this node forwards guests' DNS queries.
    disks: list[Disk] = []
    warnings: list[str] = []
    repository: BackupRepository | None = None
