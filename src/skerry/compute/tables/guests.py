"""The rows of guests, and the capacity that each one takes on its host."""

from msgspec import Struct

from skerry.compute.tables.servers import FlavorCopy, LocalMapping, Server
from skerry.core.counters import Account, Charges
from skerry.core.fields import Json
from skerry.core.table import Record, Table

# The units in which a host's capacity is counted.
RAM, VCPUS, DISK = "MiB of RAM", "vCPUs", "GiB of disk"

# The roles of a server's guests:
#   main      the guest that the server normally runs as
#   next      being built by a resize, a move, a rebuild or an unshelve, to become the main one
#   previous  the former main guest, kept until the change can no longer be reverted or undone
#   rescue    boots from a rescue image while the main guest is off
#   stale     no longer wanted, and waiting to be deleted
MAIN, NEXT, PREVIOUS, RESCUE, STALE = "main", "next", "previous", "rescue", "stale"

_CONFIG_FIELDS = (
    "flavor_id",
    "flavor",
    "ram",
    "vcpus",
    "disk",
    "ephemeral",
    "swap",
    "image_id",
    "image_properties",
    "hardware_properties",
    "hardware_specs",
    "local_mappings",
)


class Connections(Struct, frozen=True):
    """The ports and volumes of a guest whose server moves. Their own rows may not outlast it."""

    ports: dict[str, str]  # The id of each one's network, by its own id.
    attachment_ids: list[str]


class Guest(Record, frozen=True, kw_only=True):
    """A virtual machine on a host. A resize, a rebuild or a rescue gives its server another."""

    server_id: str
    role: str
    host: str
    takes_room: bool = True  # False if it runs in place of another guest on the same host.
    source_id: str | None  # The image that its root disk is copied from.
    admin_password: str | None = None  # Cleared once it is on the config drive.
    connections: Connections | None = None  # They are closed on its node when it is deleted.
    evacuated: bool = False  # Its node was down, and must cut its power before anything else.
    flavor_id: str
    flavor: FlavorCopy
    ram: int
    vcpus: int
    disk: int
    ephemeral: int
    swap: int
    image_id: str | None
    image_properties: dict[str, str]
    hardware_properties: dict[str, str]
    hardware_specs: dict[str, str]
    local_mappings: list[LocalMapping]


class ShelvedNvram(Record, frozen=True, kw_only=True):
    """The UEFI variables and TPM state of a server that is on no host. The id is the server's."""

    files: dict[str, str]  # Compressed, and in base64.


def config_of(source: Server | Guest) -> Json:
    """Return the flavor, image and hardware fields, which a server and a guest both have."""
    return {name: getattr(source, name) for name in _CONFIG_FIELDS}


def resources_needed(config: Server | Guest) -> dict[str, int]:
    """Return how much of a host's memory, processors and disk a server or a guest takes."""
    disk = config.disk + config.ephemeral + -(-config.swap // 1024)
    return {RAM: config.ram, VCPUS: config.vcpus, DISK: disk}


def host_account(host: str, unit: str) -> Account:
    return Account(f"host:{host}", f"compute.{unit}")


def _room_used(guest: Guest) -> Charges:
    taken = resources_needed(guest) if guest.takes_room else {}
    return {host_account(guest.host, unit): amount for unit, amount in taken.items()}


GUESTS = Table("guests", Guest, "guest", indexes=["server_id"], charges=_room_used)
SHELVED_NVRAM = Table("shelved_nvram", ShelvedNvram, "NVRAM")
