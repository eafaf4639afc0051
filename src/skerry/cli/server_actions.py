"""The API calls that `skerry server` makes."""

import math
from collections.abc import Sequence
from pathlib import Path

from skerry.cli import sign_in
from skerry.cli.client import Refused, until
from skerry.core.errors import Invalid, NotFound
from skerry.core.fields import Json

_SERVERS = "/compute/v2.1/servers"


class ServerClient:
    def __init__(self, state_dir: Path | None, cloud: str, server: str, *, wait: bool) -> None:
        self._api = sign_in.client(state_dir, cloud)
        self._wait = wait
        everyone = int(self._api.is_admin)
        found = self._list(_SERVERS, "servers", uuid=server, all_tenants=everyone)
        found = found or self._list(_SERVERS, "servers", display_name=server, all_tenants=everyone)
        self._id = _only("server", server, found)

    def flavor_id(self, flavor: str) -> str:
        found = self._list("/compute/v2.1/flavors", "flavors", is_public="none")
        return _only("flavor", flavor, [each for each in found if flavor in each.values()])

    def image_id(self, image: str) -> str:
        found = self._list("/image/v2/images", "images", name=image)
        return _only("image", image, found) if found else image

    def power_off(self, action: str, *, hard: bool, **fields: object) -> None:
        self._act(action, fields | {"shutdown_type": "HARD" if hard else "SOFT"})

    def reboot(self, *, hard: bool) -> None:
        self._act("reboot", {"type": "HARD" if hard else "SOFT"})

    def open_console(self) -> None:
        from skerry.cli import server_console  # The other commands need not load its library.

        server_console.require_terminal()
        request = {"os-getSerialConsole": {"type": "serial"}}
        url = self._api.post(f"{_SERVERS}/{self._id}/action", **request)["url"]
        server_console.attach(url, self._api.tls)

    def _act(self, action: str, body: Json) -> None:
        path = f"{_SERVERS}/{self._id}"
        reply = self._api.request("POST", f"{path}/action", json={action: body})
        if reply.content:
            print(f"The rescue guest's password is {reply.json()['adminPass']}")
        if not self._wait:
            return
        record = f"{path}/os-instance-actions/{reply.headers['x-openstack-request-id']}"
        result = until(lambda: self._api.get(record)["events"][-1]["result"], action, math.inf)
        message = self._api.get(record)["message"]
        if result != "Success":
            raise Refused(message)
        server = self._api.get(path)
        print(f"Server {server['name']!r} is {server['status']}. {message or ''}".strip())

    def _list(self, path: str, key: str, **query: str | int) -> list[Json]:
        return list(self._api.request("GET", path, params=query).json()[key])


def _only(noun: str, reference: str, found: Sequence[Json]) -> str:
    if not found:
        raise NotFound(f"There is no {noun} with the name or id '{reference}'.")
    if len(found) > 1:
        ids = ", ".join(each["id"] for each in found)
        raise Invalid(f"Several {noun}s are named '{reference}'. Use one of the ids: {ids}.")
    return str(found[0]["id"])
