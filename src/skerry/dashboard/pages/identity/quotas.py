"""A project's quotas in each service."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from skerry.core.fields import Json
from skerry.dashboard.actions import Action, Request
from skerry.dashboard.api_client import ApiError, Item
from skerry.dashboard.cells import Meter
from skerry.dashboard.forms import Field
from skerry.dashboard.kinds import Panel


class _Quota(NamedTuple):
    title: str
    path: str  # It ends in the project's id.
    in_use_at: str  # What follows that, for the limits with their use.
    key: str
    labels: Mapping[str, str]


_QUOTAS = [
    _Quota(
        "Share quota",
        "/share/v2/quota-sets/{id}",
        "/detail",
        "quota_set",
        {
            "shares": "Shares",
            "gigabytes": "Share GiB",
            "snapshots": "Snapshots",
            "snapshot_gigabytes": "Snapshot GiB",
            "share_replicas": "Replicas",
            "replica_gigabytes": "Replica GiB",
            "backups": "Backups",
            "backup_gigabytes": "Backup GiB",
            "share_networks": "Share networks",
            "share_groups": "Share groups",
        },
    ),
    _Quota(
        "Volume quota",
        "/volume/v3/os-quota-sets/{id}",
        "?usage=true",
        "quota_set",
        {
            "volumes": "Volumes",
            "gigabytes": "Volume GiB",
            "snapshots": "Snapshots",
            "backups": "Backups",
            "backup_gigabytes": "Backup GiB",
        },
    ),
    _Quota(
        "Compute quota",
        "/compute/v2.1/os-quota-sets/{id}",
        "/detail",
        "quota_set",
        {"instances": "Servers", "cores": "vCPUs", "ram": "RAM, MiB"},
    ),
    _Quota(
        "Network quota",
        "/network/v2.0/quotas/{id}",
        "/details",
        "quota",
        {
            "network": "Networks",
            "subnet": "Subnets",
            "port": "Ports",
            "router": "Routers",
            "floatingip": "Floating IPs",
            "security_group": "Security groups",
            "security_group_rule": "Security group rules",
        },
    ),
]


def _meters(quota: _Quota, project: Item) -> dict[str, Meter]:
    """It is empty where the user may see the project and not its quota."""
    with suppress(ApiError):
        found = project.api.call("GET", quota.path.format_map(project) + quota.in_use_at)
        return {
            key: Meter(found[key].get("in_use", found[key].get("used")), found[key]["limit"])
            for key in quota.labels
        }
    return {}


def _change(quota: _Quota) -> Action:
    def fields(project: Item) -> list[Field]:
        return [
            Field(
                key,
                quota.labels[key],
                "number",
                required=True,
                default=str(each.limit),
                hint=f"{each.used:,} in use.",
            )
            for key, each in _meters(quota, project).items()
        ]

    def changes(project: Item, values: Json) -> Json:
        """A limit that is left alone goes on following the default."""
        now = _meters(quota, project)
        return {key: text for key, text in values.items() if text != str(now[key].limit)}

    slug, request = quota.title.lower().replace(" ", "-"), Request("PUT", quota.path, quota.key)
    return Action(
        slug,
        f"Change {quota.title.lower()}",
        request,
        fields,
        "With -1 there is no limit.",
        body=changes,
        has_dry_run=False,
    )


ACTIONS = list(map(_change, _QUOTAS))


def panels(project: Item) -> list[Panel]:
    return [
        Panel(
            quota.title,
            "",
            facts={quota.labels[key]: each for key, each in _meters(quota, project).items()},
            actions=[change],
        )
        for quota, change in zip(_QUOTAS, ACTIONS, strict=True)
    ]
