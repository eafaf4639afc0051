"""All that the author of a share driver may import.

A package offers a driver as an entry point in `skerry.share_drivers`.
"""

from skerry.backup.repositories.protocol import TREE, Archive, Directory
from skerry.core.backend import Blocker
from skerry.core.errors import DriverError, Refusal
from skerry.core.inventory import Item
from skerry.core.json_store import JsonStore
from skerry.host import programs
from skerry.host.daemons import Daemons
from skerry.host.interfaces import Interface
from skerry.host.machine import Machine
from skerry.host.requirements import ROOT, Device, Extra, Library, Program, Requirement
from skerry.placement.capacity import Measure
from skerry.share.drivers.abilities import (
    Adopting,
    Copying,
    CopyingRemotely,
    Ensuring,
    Freezing,
    Grouping,
    MeasuringShares,
    Replicating,
)
from skerry.share.drivers.backing_up import WORKING_COPY, BackingUp, Tree
from skerry.share.drivers.joining import Joining, SecurityService
from skerry.share.drivers.multihoming import Multihoming
from skerry.share.drivers.protocol import (
    BUILDS_SERVERS,
    DATA,
    LINK,
    REPLACES_RULES,
    RUNNING_SERVER,
    SERVER,
    SIZE_ENFORCED,
    DriverSetup,
    ExportInfo,
    FoundShare,
    Granted,
    Rule,
    Server,
    ServerInfo,
    Share,
    ShareDriver,
    Snapshot,
    Source,
    WouldLoseData,
)
from skerry.share.drivers.server_migration import Image, MigratingServers, Part, ServerSource
from skerry.storage.driver import Fenced, HasOverhead, MeasuringPools, OnLocalDisk

__all__ = [
    "BUILDS_SERVERS",
    "DATA",
    "LINK",
    "REPLACES_RULES",
    "ROOT",
    "RUNNING_SERVER",
    "SERVER",
    "SIZE_ENFORCED",
    "TREE",
    "WORKING_COPY",
    "Adopting",
    "Archive",
    "BackingUp",
    "Blocker",
    "Copying",
    "CopyingRemotely",
    "Daemons",
    "Device",
    "Directory",
    "DriverError",
    "DriverSetup",
    "Ensuring",
    "ExportInfo",
    "Extra",
    "Fenced",
    "FoundShare",
    "Freezing",
    "Granted",
    "Grouping",
    "HasOverhead",
    "Image",
    "Interface",
    "Item",
    "Joining",
    "JsonStore",
    "Library",
    "Machine",
    "Measure",
    "MeasuringPools",
    "MeasuringShares",
    "MigratingServers",
    "Multihoming",
    "OnLocalDisk",
    "Part",
    "Program",
    "Refusal",
    "Replicating",
    "Requirement",
    "Rule",
    "SecurityService",
    "Server",
    "ServerInfo",
    "ServerSource",
    "Share",
    "ShareDriver",
    "Snapshot",
    "Source",
    "Tree",
    "WouldLoseData",
    "programs",
]
