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
    Connections,
    Guest,
    ShelvedNvram,
    config_of,
    host_account,
    resources_needed,
)
from skerry.compute.tables.instance_actions import ACTIONS, SHUTDOWNS, Action, Shutdown
from skerry.compute.tables.interfaces import INTERFACES, Interface
from skerry.compute.tables.key_pairs import KEY_PAIRS, KeyPair
from skerry.compute.tables.migrations import (
    COLD,
    EVACUATION,
    IN_PROGRESS,
    LIVE,
    MIGRATIONS,
    RESIZE,
    Migration,
)
from skerry.compute.tables.server_groups import SERVER_GROUPS, ServerGroup
from skerry.compute.tables.servers import (
    ALL_SERVERS,
    DELETED_SERVERS,
    SERVERS,
    LocalMapping,
    Server,
)
from skerry.compute.tables.services import (
    DISABLED_HOSTS,
    FORCED_DOWN_HOSTS,
    DisabledHost,
    ForcedDownHost,
)
from skerry.compute.tables.share_attachments import SHARE_ATTACHMENTS, ShareAttachment

__all__ = [
    "ACTIONS",
    "AGGREGATES",
    "ALL_SERVERS",
    "COLD",
    "CONSOLE_TOKENS",
    "DELETED_SERVERS",
    "DISABLED_HOSTS",
    "DISK",
    "EVACUATION",
    "FLAVORS",
    "FORCED_DOWN_HOSTS",
    "GUESTS",
    "INTERFACES",
    "IN_PROGRESS",
    "KEY_PAIRS",
    "LIVE",
    "MAIN",
    "MIGRATIONS",
    "NEXT",
    "PREVIOUS",
    "RAM",
    "RESCUE",
    "RESIZE",
    "SERVERS",
    "SERVER_GROUPS",
    "SHARE_ATTACHMENTS",
    "SHELVED_NVRAM",
    "SHUTDOWNS",
    "STALE",
    "VCPUS",
    "ZONE_KEY",
    "Action",
    "Aggregate",
    "Connections",
    "ConsoleToken",
    "DisabledHost",
    "Flavor",
    "ForcedDownHost",
    "Guest",
    "Interface",
    "KeyPair",
    "LocalMapping",
    "Migration",
    "Server",
    "ServerGroup",
    "ShareAttachment",
    "ShelvedNvram",
    "Shutdown",
    "config_of",
    "host_account",
    "resources_needed",
]
