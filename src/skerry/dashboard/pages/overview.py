"""Zones and what is in them, the project's quota, and what has happened lately."""

from typing import NamedTuple

from skerry.core.fields import Json
from skerry.dashboard.api_client import ApiClient
from skerry.dashboard.cells import Moment, Ref, Status, title_of

_EVENTS_SHOWN, _FAILURES_SHOWN = 8, 5
_QUOTAS = {  # The names that each service's limits have for the most and for the used.
    "/share/v2": {
        "Shares": ("maxTotalShares", "totalSharesUsed"),
        "Share GiB": ("maxTotalShareGigabytes", "totalShareGigabytesUsed"),
    },
    "/volume/v3": {
        "Volumes": ("maxTotalVolumes", "totalVolumesUsed"),
        "Volume GiB": ("maxTotalVolumeGigabytes", "totalGigabytesUsed"),
    },
    "/compute/v2.1": {
        "Servers": ("maxTotalInstances", "totalInstancesUsed"),
        "vCPUs": ("maxTotalCores", "totalCoresUsed"),
        "RAM, MiB": ("maxTotalRAMSize", "totalRAMUsed"),
    },
}
# By the start of an operation's name. The first that fits counts, and None has no page.
_SLUGS = {
    "share.replica.promote": "shares",
    "share.replica.": "share-replicas",
    "share.snapshot.": "share-snapshots",
    "share.access.": "share-rules",
    "share.server.": "share-servers",
    "share.network.": "share-networks",
    "share.group.": "share-groups",
    "share.": "shares",
    "volume.group": None,
    "volume.snapshot.": "volume-snapshots",
    "volume.": "volumes",
    "server.": "servers",
    "image.": "images",
    "network.": "networks",
}
_ROUTINE = ("share.replica.sync", "volume.replica")  # They recur, and would crowd out the rest.


class Usage(NamedTuple):
    label: str
    used: int
    limit: int  # -1 is none.


class Happening(NamedTuple):
    title: str
    subject: Ref | str
    status: Status
    at: Moment
    text: str = ""


def context(api: ApiClient) -> Json:
    everyone = {"all_tenants": 1}  # It means something only from an administrator.
    status = api.get("/skerry/v1/status")
    failures = api.all("/skerry/v1/messages", limit=_FAILURES_SHOWN, **everyone)
    events = api.all("/skerry/v1/events", newest_first=1, limit=500, **everyone)
    return {
        "status": status,
        "quota": [
            Usage(label, absolute[used], absolute[most])
            for service, names in _QUOTAS.items()
            for absolute in [api.get(f"{service}/limits")["absolute"]]
            for label, (most, used) in names.items()
        ],
        "running": [
            _happening(each["name"], each, Status("running"), each["changed_at"])
            for each in status["operations"][:_EVENTS_SHOWN]
        ],
        "events": [_event(each) for each in filter(_is_worth_logging, events)][:_EVENTS_SHOWN],
        "failures": [
            _happening(each["action_id"], each, Status("failed"), each["created_at"])._replace(
                text=each["user_message"]
            )
            for each in failures
        ],
    }


def _is_worth_logging(event: Json) -> bool:
    name = event["event_type"]
    is_routine = name.startswith(_ROUTINE) and name.endswith(".end")
    return name.startswith(tuple(_SLUGS)) and not (is_routine or name.endswith(".start"))


def _event(event: Json) -> Happening:
    name, _, phase = event["event_type"].rpartition(".")
    if name.endswith(".forced"):  # The reason follows.
        name, _, phase = name.rpartition(".")
    status = Status({"end": "succeeded", "error": "failed"}.get(phase, phase))
    return _happening(name, event, status, event["created_at"])


def _happening(name: str, about: Json, status: Status, at: str) -> Happening:
    slug = next((slug for start, slug in _SLUGS.items() if name.startswith(start)), None)
    subject = Ref(slug, about["resource_id"]) if slug else about["resource_id"][:8]
    return Happening(title_of(name), subject, status, Moment(at))
