"""What has happened: events and failures, for the overview and as full lists."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from skerry.core.fields import Json
from skerry.dashboard.api_client import ApiClient
from skerry.dashboard.cells import Message, Moment, Ref, Status
from skerry.dashboard.kinds import Standalone
from skerry.dashboard.page_request import PageRequest
from skerry.dashboard.wording import operation_title

_EVENTS, _MESSAGES = "/skerry/v1/events", "/skerry/v1/messages"
_PAGE_SIZE = 50
# By the start of an operation's name. The first that fits counts, and None has no page.
_SLUGS = {
    "share.replica.promote": "shares",
    "share.replica.": "share-replicas",
    "share.snapshot.": "share-snapshots",
    "share.backup.": "share-backups",
    "share.access.": "share-rules",
    "share.server.": "share-servers",
    "share.network.": "share-networks",
    "share.group.snapshot.": None,
    "share.group.": "share-groups",
    "share.": "shares",
    "volume.attach_": None,
    "volume.detach_": None,
    "volume.group": None,
    "volume.backup.": "volume-backups",
    "volume.snapshot.": "volume-snapshots",
    "volume.": "volumes",
    "server.": "servers",
    "image.": "images",
    "schedule.": "schedules",
    "network.": "networks",
    "subnet.": "subnets",
    "router.": "routers",
    "floating_ip.": "floating-ips",
    "security_group.": "security-groups",
}
# A message may be about another resource than its operation is.
_SLUGS_BY_TYPE = {"SHARE": "shares", "VOLUME": "volumes", "ROUTER": "routers"}


class Happening(NamedTuple):
    title: str
    subject: Ref | None
    status: Status
    at: Moment
    text: Message | None = None


class Feed(NamedTuple):
    entries: Sequence[Happening]
    cursor: str | None  # Where the older ones begin, if there are any.


def events(api: ApiClient, count: int, cursor: str = "") -> Feed:
    """An administrator gets every project's, here and of failures."""
    older = {"before": cursor} if cursor else {}
    found = api.all(_EVENTS, newest_first=1, notable=1, all_tenants=1, limit=count + 1, **older)
    return Feed(list(map(_event, found[:count])), _cursor(found, count))


def failures(api: ApiClient, count: int, cursor: str = "", **where: str) -> Feed:
    older = {"marker": cursor} if cursor else {}
    found = api.all(_MESSAGES, all_tenants=1, limit=count + 1, **older, **where)
    return Feed(list(map(_failure, found[:count])), _cursor(found, count))


def running(operation: Json) -> Happening:
    return _happening(operation["name"], operation, Status("running"), operation["changed_at"])


def _cursor(found: Sequence[Json], count: int) -> str | None:
    return str(found[count - 1]["id"]) if len(found) > count else None


def _event(event: Json) -> Happening:
    name, _, phase = event["event_type"].rpartition(".")
    if name.endswith(".forced"):  # The reason follows.
        name, _, phase = name.rpartition(".")
    status = Status({"end": "succeeded", "error": "failed"}.get(phase, phase))
    return _happening(name, event, status, event["created_at"])


def _failure(message: Json) -> Happening:
    status = Status("warning", shown_as="warn") if message["is_warning"] else Status("failed")
    told = _happening(message["action_id"], message, status, message["created_at"])
    if slug := _SLUGS_BY_TYPE.get(message["resource_type"]):
        told = told._replace(subject=Ref(slug, message["resource_id"]))
    elif message["related_id"]:
        told = told._replace(subject=Ref("servers", message["related_id"]))
    return told._replace(text=Message(message["user_message"]))


def _happening(name: str, about: Json, status: Status, at: str) -> Happening:
    slug = next((slug for start, slug in _SLUGS.items() if name.startswith(start)), None)
    subject = Ref(slug, about["resource_id"]) if slug else None
    return Happening(operation_title(name), subject, status, Moment(at))


def _page(read: Callable[[ApiClient, int, str], Feed], about: str) -> Callable[[PageRequest], Json]:
    def context(asked: PageRequest) -> Json:
        cursor = asked.entry("before")
        return {"feed": read(asked.api, _PAGE_SIZE, cursor), "about": about, "is_first": not cursor}

    return context


_OF_EVENTS = "What was done in the last 7 days, without the routine syncs of replicas."
_OF_FAILURES = "What failed after it had been accepted, and warnings, for the last 30 days."
EVENTS = Standalone("events", "Events", _EVENTS, _page(events, _OF_EVENTS), "history.html")
FAILURES = Standalone(
    "failures", "Failures", _MESSAGES, _page(failures, _OF_FAILURES), "history.html"
)
