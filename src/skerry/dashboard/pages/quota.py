"""The overview's quota: the project's, the user's own, and what failed resources hold of it."""

from typing import NamedTuple

from skerry.dashboard.api_client import ApiClient
from skerry.dashboard.cells import Meter, Ref
from skerry.http.in_process import Window

_MOST_NAMED = 5


class Service(NamedTuple):
    slug: str
    path: str
    quota_sets: str
    labels: dict[str, str]  # By the quota's name.
    failed: list[str]  # The statuses of resources that hold quota and are of no use.
    has_user_quotas: bool = True


class Holders(NamedTuple):
    slug: str
    total: int
    named: list[Ref]


_SERVICES = [
    Service(
        "shares",
        "/share/v2/shares",
        "/share/v2/quota-sets/{}/detail",
        {"shares": "Shares", "gigabytes": "Share GiB"},
        ["error", "error_deleting", "manage_error"],
    ),
    Service(
        "volumes",
        "/volume/v3/volumes",
        "/volume/v3/os-quota-sets/{}",
        {"volumes": "Volumes", "gigabytes": "Volume GiB"},
        ["error", "error_deleting", "error_managing"],
        has_user_quotas=False,
    ),
    Service(
        "servers",
        "/compute/v2.1/servers",
        "/compute/v2.1/os-quota-sets/{}/detail",
        {"instances": "Servers", "cores": "vCPUs", "ram": "RAM, MiB"},
        ["ERROR"],
    ),
]


def of_project(api: ApiClient) -> dict[str, Meter]:
    return {name: meter for each in _SERVICES for name, meter in _meters(api, each).items()}


def of_user(api: ApiClient) -> dict[str, Meter]:
    """Return the limits that the user has apart from the project's."""
    shared, services = of_project(api), (each for each in _SERVICES if each.has_user_quotas)
    own = (_meters(api, each, user_id=api.caller.user_id) for each in services)
    return {
        name: x for meters in own for name, x in meters.items() if x.limit != shared[name].limit
    }


def held_by_failures(api: ApiClient) -> list[Holders]:
    found = []
    for service in _SERVICES:
        windows = {status: Window(_MOST_NAMED) for status in service.failed}
        rows = [
            x
            for status, w in windows.items()
            for x in api.part(service.path, w, {"status": status})
        ]
        named = [Ref(service.slug, each["id"]) for each in rows[:_MOST_NAMED]]
        total = sum(window.total or 0 for window in windows.values())
        found += [Holders(service.slug, total, named)] if rows else []
    return found


def _meters(api: ApiClient, service: Service, **whose: str) -> dict[str, Meter]:
    query = whose if service.has_user_quotas else {"usage": "true"}
    found = api.get(service.quota_sets.format(api.caller.project_id), **query)
    return {
        label: Meter(found[name]["in_use"], found[name]["limit"])
        for name, label in service.labels.items()
    }
