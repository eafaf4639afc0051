"""Quota sets and limits as JSON."""

from skerry.core.fields import Json
from skerry.share import microversions as mv
from skerry.share.api_common import ShareCall

_NOT_BY_TYPE = ("share_networks", "share_groups", "share_group_snapshots", "encryption_keys")


def quota_set_view(call: ShareCall, scope: str) -> Json:
    """Return the limits of a project, a user, a share type or a class, by their names."""
    limits = call.service.quota.limits(call.tx, scope)
    view = {
        "shares": limits["shares"],
        "gigabytes": limits["gigabytes"],
        "snapshots": limits["snapshots"],
        "snapshot_gigabytes": limits["snapshot_gigabytes"],
        "share_networks": limits["share_networks"],
        **call.versioned(
            since=mv.GROUP_QUOTAS,
            share_groups=limits["share_groups"],
            share_group_snapshots=limits["share_group_snapshots"],
        ),
        **call.versioned(
            since=mv.REPLICA_QUOTAS,
            share_replicas=limits["share_replicas"],
            replica_gigabytes=limits["replica_gigabytes"],
        ),
        **call.versioned(
            since=mv.PER_SHARE_QUOTA, per_share_gigabytes=limits["per_share_gigabytes"]
        ),
        **call.versioned(since=mv.ENCRYPTION_KEY_REF, encryption_keys=limits["encryption_keys"]),
        **call.versioned(
            since=mv.BACKUPS, backups=limits["backups"], backup_gigabytes=limits["backup_gigabytes"]
        ),
    }
    hidden = _NOT_BY_TYPE if "/type:" in scope else ()
    return {name: limit for name, limit in view.items() if name not in hidden}


def absolute_limits_view(call: ShareCall, scope: str) -> Json:
    """Return each limit with its usage, under the names that `GET /limits` has for them."""
    limits = call.service.quota.limits(call.tx, scope)
    used = call.service.quota.usage(call.tx, scope)
    labels = {
        "shares": "Shares",
        "gigabytes": "ShareGigabytes",
        "snapshots": "ShareSnapshots",
        "snapshot_gigabytes": "SnapshotGigabytes",
        "share_networks": "ShareNetworks",
        **call.versioned(
            since=mv.GROUP_LIMITS,
            share_groups="ShareGroups",
            share_group_snapshots="ShareGroupSnapshots",
        ),
        **call.versioned(
            since=mv.REPLICA_QUOTAS,
            share_replicas="ShareReplicas",
            replica_gigabytes="ReplicaGigabytes",
        ),
        **call.versioned(
            since=mv.BACKUPS, backups="ShareBackups", backup_gigabytes="BackupGigabytes"
        ),
    }
    view: Json = {}
    for name, label in labels.items():
        view |= {f"maxTotal{label}": limits[name], f"total{label}Used": used[name]}
    return view
