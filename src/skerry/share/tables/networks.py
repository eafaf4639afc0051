"""Share networks, their subnets, and security services."""

from datetime import datetime

from skerry.core import quota
from skerry.core.database import Transaction
from skerry.core.errors import Invalid
from skerry.core.table import Owned, Table


class ShareNetwork(Owned, frozen=True, kw_only=True):
    name: str | None
    description: str | None
    status: str = "active"  # Only an administrator changes it. Its servers show a change under way.
    security_service_ids: list[str] = []
    # The latest change of those, which the servers follow, and which is taken back if one cannot.
    added_service_id: str | None = None
    replaced_service_id: str | None = None
    # The latest changes that were checked, each with whether it suits each server, keyed by id.
    security_service_checks: list[tuple[str, dict[str, bool]]] = []
    edited_at: datetime | None = None  # When a user last changed it. The API's `updated_at`.
    leaving: bool = False  # It is being deleted. The row stays until its share servers are gone.

    def require_usable(self) -> None:
        if self.leaving:
            raise Invalid(f"Share network {self.id} is being deleted.")


class ShareSubnet(Owned, frozen=True, kw_only=True):
    share_network_id: str
    zone: str | None  # None for the subnet that serves every other zone.
    neutron_net_id: str | None
    neutron_subnet_id: str | None
    leaving: bool = False  # It is being deleted. The row stays until its share servers are gone.
    network_type: str | None = None
    segmentation_id: int | None = None
    # These are filled in when a share server is built on the subnet.
    cidr: str | None = None
    gateway: str | None = None
    mtu: int | None = None
    ip_version: int | None = None
    metadata: dict[str, str] = {}


class SecurityService(Owned, frozen=True, kw_only=True):
    type: str
    name: str | None = None
    description: str | None = None
    dns_ip: str | None = None
    server: str | None = None
    domain: str | None = None
    ou: str | None = None
    default_ad_site: str | None = None
    user: str | None = None
    password: str | None = None


SECURITY_SERVICES = Table(
    "security_services", SecurityService, "security service", indexes=["project_id"]
)
NETWORKS = Table(
    "share_networks",
    ShareNetwork,
    "share network",
    indexes=["project_id"],
    charges=lambda row: quota.charge("share", row.project_id, {"share_networks": 1}),
)
SUBNETS = Table(
    "share_subnets",
    ShareSubnet,
    "share network subnet",
    references={"share_network_id": "share_networks"},
)


def subnets_for_zone(tx: Transaction, network_id: str, zone: str) -> list[ShareSubnet]:
    """Return the subnets that a zone's servers are on: its own, or else the default ones."""
    subnets = SUBNETS.all(tx, share_network_id=network_id, leaving=False)
    own = [subnet for subnet in subnets if subnet.zone == zone]
    return own or [subnet for subnet in subnets if subnet.zone is None]
