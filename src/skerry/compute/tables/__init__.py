"""The rows of the compute service. Every resource may read them."""

from skerry.compute.tables.aggregates import AGGREGATES, ZONE_KEY, Aggregate
from skerry.compute.tables.consoles import CONSOLE_TOKENS, ConsoleToken
from skerry.compute.tables.flavors import FLAVORS, Flavor
from skerry.compute.tables.guests import (
    DISK,
    GUESTS,
    MAIN,
    NEXT,
    PREVIOUS,
    RAM,
    RESCUE,
    SHELVED_NVRAM,
    STALE,
    VCPUS,
    Guest,
    ShelvedNvram,
    config_of,
    host_account,
    resources_needed,
)
from skerry.compute.tables.instance_actions import ACTIONS, SHUTDOWNS, Action, Shutdown
from skerry.compute.tables.key_pairs import KEY_PAIRS, KeyPair
from skerry.compute.tables.migrations import MIGRATIONS, Migration
from skerry.compute.tables.server_groups import SERVER_GROUPS, ServerGroup
from skerry.compute.tables.servers import (
    ALL_SERVERS,
    DELETED_SERVERS,
    SERVERS,
    LocalMapping,
    Server,
)
from skerry.compute.tables.services import DISABLED_HOSTS, DisabledHost

__all__ = [
    "ACTIONS",
    "AGGREGATES",
    "ALL_SERVERS",
    "CONSOLE_TOKENS",
    "DELETED_SERVERS",
    "DISABLED_HOSTS",
    "DISK",
    "FLAVORS",
    "GUESTS",
    "KEY_PAIRS",
    "MAIN",
    "MIGRATIONS",
    "NEXT",
    "PREVIOUS",
    "RAM",
    "RESCUE",
    "SERVERS",
    "SERVER_GROUPS",
    "SHELVED_NVRAM",
    "SHUTDOWNS",
    "STALE",
    "VCPUS",
    "ZONE_KEY",
    "Action",
    "Aggregate",
    "ConsoleToken",
    "DisabledHost",
    "Flavor",
    "Guest",
    "KeyPair",
    "LocalMapping",
    "Migration",
    "Server",
    "ServerGroup",
    "ShelvedNvram",
    "Shutdown",
    "config_of",
    "host_account",
    "resources_needed",
]
