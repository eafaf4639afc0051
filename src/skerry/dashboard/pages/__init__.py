"""Every kind of resource that has pages."""

from skerry.dashboard.pages import (
    images,
    networks,
    replicas,
    servers,
    share_groups,
    share_servers,
    shares,
    volumes,
)

NAVIGATION = {
    "File storage": [
        shares.SHARES,
        share_groups.GROUPS,
        networks.SHARE_NETWORKS,
        share_servers.SERVERS,
    ],
    "Compute": [servers.SERVERS, volumes.VOLUMES, images.IMAGES, networks.NETWORKS],
}
_WITHIN_OTHERS = [shares.SNAPSHOTS, shares.RULES, replicas.REPLICAS, volumes.SNAPSHOTS]

KINDS = {kind.slug: kind for group in (*NAVIGATION.values(), _WITHIN_OTHERS) for kind in group}
