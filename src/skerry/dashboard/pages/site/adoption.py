"""Adopting a file server: name it, see what it holds, choose, and apply."""

from typing import Any

import httpx

from skerry.client.adoption import Adoption, Step, details
from skerry.client.calls import Calls, Refused
from skerry.core.fields import Json
from skerry.dashboard.api_client import ApiClient, ApiError
from skerry.dashboard.cells import Code, Message, Ref, Status
from skerry.dashboard.forms import Option
from skerry.dashboard.kinds import Standalone
from skerry.dashboard.page_request import PageRequest

_PATIENCE_SECONDS = 20  # Finding the size of a large directory takes longer than a browser waits.
_SLUGS = {
    "share": "shares",
    "snapshot": "share-snapshots",
    "share server": "share-servers",
    "share network": "share-networks",
}
_OUTCOMES = {
    "created": Status("created", shown_as="good"),
    "managed": Status("adopted", shown_as="good"),
    "running": Status("under_way", "It goes on by itself.", "fair"),
    "skipped": Status("left_as_it_is", shown_as="idle"),
    "unfinished": Status("unfinished", shown_as="bad"),
}


class _AsUser(Calls):
    def __init__(self, api: ApiClient) -> None:
        self._api, self.project_id = api, api.caller.project_id

    def request(self, method: str, path: str, **options: Any) -> httpx.Response:
        try:
            return self._api.request(method, path, **options)
        except ApiError as refusal:
            raise Refused(str(refusal), refusal.status) from None


def _context(asked: PageRequest) -> Json:
    """Looking is a POST too, so that no link on another site can make Skerry dial a host."""
    api, identifier, host = asked.api, asked.entry("identifier").strip(), asked.entry("host")
    hosts = sorted({each["host"] for each in api.all("/share/v2/services") if "@" in each["host"]})
    form = {"identifier": identifier, "host": host, "hosts": hosts, "error": None}
    steps: list[Step] = []
    if not asked.is_post:
        return form | {"stage": "name"}
    try:
        adoption = Adoption(_AsUser(api), identifier, host or None, steps.append)
    except Refused as refusal:
        return form | {"stage": "name", "error": Message(str(refusal))}
    choosing = form | _choices(asked, adoption) | {"stage": "choose"}
    if not asked.entry("apply"):
        return choosing
    if not choosing["chosen"]:
        return choosing | {"error": "Choose at least one export."}
    try:
        adoption.apply(
            asked.entry("network") or None,
            asked.entry("type"),
            choosing["chosen"],
            _PATIENCE_SECONDS,
        )
    except Refused as refusal:
        reasons = [f"{each.label}: {each.reason}" for each in steps if each.reason]
        return choosing | {"error": [Message(text) for text in (str(refusal), *reasons)]}
    return form | {"stage": "done", "rows": list(map(_row, steps))}


def _choices(asked: PageRequest, adoption: Adoption) -> Json:
    found, api = adoption.found, asked.api
    open_paths = [
        each["export_path"]
        for each in found["shares"]
        if not each["obstacle"] and (each["snapshots"] or not each["owner_id"])
    ]
    mode = str(found["is_share_server"]).lower()
    types = [
        each["name"]
        for each in api.all("/share/v2/types")
        if str(each["extra_specs"]["driver_handles_share_servers"]).lower() == mode
    ]
    return {
        "found": found,
        "exports": [(each, _verdict(found, each), list(details(each))) for each in found["shares"]],
        "open_paths": open_paths,
        "chosen": asked.entries.get("export", ()) if asked.entry("apply") else open_paths,
        "types": types,
        "type": asked.entry("type") or adoption.default_type,
        "networks": _networks(api, adoption),
        "network": asked.entry("network"),
    }


def _verdict(found: Json, share: Json) -> Status:
    if share["export_path"] in found["per_user"]:
        return _OUTCOMES["skipped"]
    if share["obstacle"]:
        return Status("would_be_refused", shown_as="bad")
    if share["owner_id"]:
        return Status("adopted", shown_as="good")
    return Status("can_be_adopted", shown_as="fair")


def _networks(api: ApiClient, adoption: Adoption) -> list[Option]:
    """The one that `skerry adopt` would take comes first."""
    found, usual = adoption.found, adoption.default_fits()
    networks = {x["id"]: x for x in api.all("/share/v2/share-networks/detail", all_tenants=1)}
    projects = {each["id"]: each["name"] for each in api.all("/identity/v3/projects")}
    options = {}
    if found["is_machine"] and found["is_share_server"] and not usual:
        options[""] = Option("", "A new one", api.identity["project"]["name"])
    for fit in (*usual, *found["fits"]):
        network_id, project_id = fit["share_network_id"], fit["project_id"]
        name = networks.get(network_id, {}).get("name") or network_id[:8]
        options[network_id] = Option(network_id, name, projects.get(project_id, project_id[:8]))
    return list(options.values())


def _row(step: Step) -> list[object]:
    made = Ref(_SLUGS[step.noun], step.id) if step.id and step.noun in _SLUGS else None
    remark = step.reason and Message(step.reason)
    return [Code(step.label), step.noun.capitalize(), _OUTCOMES[step.outcome], remark or made]


ADOPTION = Standalone("adopt", "Adopt a file server", "/skerry/v1/survey", _context)
