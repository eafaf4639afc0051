"""Every kind of resource that has pages."""

from skerry.dashboard.kinds import Kind, Section, Standalone
from skerry.dashboard.pages import history
from skerry.dashboard.pages.compute import flavors, images, key_pairs, servers
from skerry.dashboard.pages.identity import credentials, groups, projects, roles, users
from skerry.dashboard.pages.network import floating_ips, networks, routers, security_groups
from skerry.dashboard.pages.protection import backups, schedules, transfers
from skerry.dashboard.pages.share import access, locks, replicas, security_services, shares
from skerry.dashboard.pages.share import groups as share_groups
from skerry.dashboard.pages.share import networks as share_networks
from skerry.dashboard.pages.share import servers as share_servers
from skerry.dashboard.pages.share import snapshots as share_snapshots
from skerry.dashboard.pages.site import adoption, nodes, pools
from skerry.dashboard.pages.volume import snapshots as volume_snapshots
from skerry.dashboard.pages.volume import volumes

NAVIGATION = {
    "Storage": [
        Section(
            "Shares",
            [
                shares.SHARES,
                share_snapshots.SNAPSHOTS,
                shares.RECYCLE_BIN,
                locks.LOCKS,
                transfers.SHARE_TRANSFERS,
            ],
        ),
        Section("Share groups", [share_groups.GROUPS]),
        Section(
            "Share networks", [share_networks.SHARE_NETWORKS, security_services.SECURITY_SERVICES]
        ),
        Section("Share servers", [share_servers.SERVERS]),
        Section(
            "Volumes", [volumes.VOLUMES, volume_snapshots.SNAPSHOTS, transfers.VOLUME_TRANSFERS]
        ),
        Section("Backups", [backups.SHARE_BACKUPS, backups.VOLUME_BACKUPS, backups.CLOUD_BACKUPS]),
        Section("Schedules", [schedules.SCHEDULES]),
    ],
    "Compute": [
        Section("Servers", [servers.SERVERS]),
        Section("Images", [images.IMAGES]),
        Section("Flavors", [flavors.FLAVORS]),
        Section("Key pairs", [key_pairs.KEY_PAIRS]),
    ],
    "Network": [
        Section("Networks", [networks.NETWORKS]),
        Section("Routers", [routers.ROUTERS]),
        Section("Floating IPs", [floating_ips.FLOATING_IPS]),
        Section("Security groups", [security_groups.SECURITY_GROUPS]),
    ],
    "Site": [
        Section("History", [history.EVENTS, history.FAILURES]),
        Section("Nodes and pools", [nodes.NODES, pools.POOLS]),
        Section("Adopt a file server", [adoption.ADOPTION]),
        Section("Projects and users", [projects.PROJECTS, users.USERS, groups.GROUPS, roles.ROLES]),
        Section("My credentials", [credentials.CREDENTIALS]),
    ],
}
_LISTED = [kind for group in NAVIGATION.values() for section in group for kind in section.kinds]
_WITHIN_OTHERS = [access.RULES, replicas.REPLICAS, networks.SUBNETS, security_groups.RULES]

KINDS = {kind.slug: kind for kind in (*_LISTED, *_WITHIN_OTHERS) if isinstance(kind, Kind)}
STANDALONE = {page.slug: page for page in _LISTED if isinstance(page, Standalone)}
