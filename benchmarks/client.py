"""A client of any OpenStack cloud on loopback. Every reply is checked.

It is on `http.client`, because httpx spends more on a request than Skerry does on the answer.
"""

import http.client
import ipaddress
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple
from urllib.parse import urlsplit

import msgspec

from skerry.core.errors import SkerryError
from skerry.core.fields import Json

TIMEOUT = 120  # Seconds for one reply, or for one change of status.
_KEEP_SECONDS = 2  # A server may have closed a connection that was idle for longer.


class Failed(SkerryError):
    """Something went wrong, so the figures would mean nothing."""


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self) -> Json:
        return msgspec.json.decode(self.body)


class Session:
    """A token, and connections that threads take turns with. `auth` is as in clouds.yaml."""

    def __init__(self, auth: Json) -> None:
        self.headers = {"Accept": "application/json", "Content-Type": "application/json"}
        self._idle: dict[str, list[tuple[http.client.HTTPConnection, float]]] = {}
        domain = {"name": auth["user_domain_name"]}
        user = {"name": auth["username"], "password": auth["password"], "domain": domain}
        identity = {"methods": ["password"], "password": {"user": user}}
        scope = {"project": {"name": auth["project_name"], "domain": domain}}
        body = {"auth": {"identity": identity, "scope": scope}}
        reply = self.request("POST", f"{auth['auth_url']}/auth/tokens", body)
        self.headers["X-Auth-Token"] = reply.headers["X-Subject-Token"]
        self._catalog: list[Json] = reply.json()["token"]["catalog"]

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        for connections in self._idle.values():
            for connection, _used in connections:
                connection.close()

    def endpoint(self, service_type: str) -> str:
        for service in self._catalog:
            for entry in service["endpoints"]:
                if (service["type"], entry["interface"]) == (service_type, "public"):
                    return entry["url"].rstrip("/")
        raise Failed(f"The catalog has no public endpoint for {service_type}.")

    def request(
        self,
        method: str,
        url: str,
        body: Json | None = None,
        headers: dict[str, str] | None = None,
        *,
        missing_ok: bool = False,
        timeout: float = TIMEOUT,
    ) -> Reply:
        parts = urlsplit(url)
        target = f"{parts.path}?{parts.query}" if parts.query else parts.path
        content = None if body is None else msgspec.json.encode(body)
        try:
            with self._connection(parts.netloc, timeout) as connection:
                connection.request(method, target, content, self.headers | (headers or {}))
                response = connection.getresponse()
                reply = Reply(response.status, response.headers, response.read())
        except (OSError, http.client.HTTPException) as error:
            raise Failed(f"{method} {url} got no reply: {error!r}.") from error
        if reply.status >= 300 and not (missing_ok and reply.status == 404):
            told = reply.body[:300].decode(errors="replace")
            raise Failed(f"{method} {url} gave {reply.status}: {told}")
        return reply

    @contextmanager
    def _connection(self, address: str, timeout: float) -> Iterator[http.client.HTTPConnection]:
        idle = self._idle.setdefault(address, [])
        try:
            connection, used = idle.pop()
        except IndexError:
            _require_loopback(address)
            connection, used = http.client.HTTPConnection(address), 0
        if time.monotonic() - used > _KEEP_SECONDS or connection.timeout != timeout:
            connection.close()  # The next request opens it again.
            connection.timeout = timeout
        try:
            yield connection
        except BaseException:
            connection.close()
            raise
        idle.append((connection, time.monotonic()))


def _require_loopback(address: str) -> None:
    try:
        if ipaddress.ip_address(urlsplit(f"//{address}").hostname).is_loopback:
            return
    except ValueError:
        pass
    raise Failed(f"{address} is not a loopback address, and load goes nowhere else.")


class Kind(NamedTuple):
    name: str
    service_type: str
    headers: dict[str, str]
    fields: Json


VOLUME = Kind("volume", "block-storage", {"OpenStack-API-Version": "volume 3.60"}, {"size": 1})
SHARE = Kind(
    "share",
    "shared-file-system",
    {"X-OpenStack-Manila-API-Version": "2.65"},
    {"size": 1, "share_proto": "NFS"},
)
KINDS = (VOLUME, SHARE)

Pause = Callable[[float], float]  # From the seconds waited so far, those until the next look.


def closely(waited: float) -> float:
    """For timing one change."""
    return min(max(0.001, waited / 10), 0.01)


def sparingly(waited: float) -> float:
    """For many clients, whose polling would otherwise swamp a slow cloud."""
    return max(0.01, waited / 2)


class Collection:
    """A project's volumes, or its shares."""

    def __init__(self, session: Session, kind: Kind) -> None:
        self.kind = kind
        self.url = f"{session.endpoint(kind.service_type)}/{kind.name}s"
        self.headers = session.headers | kind.headers
        self.ids: list[str] = []  # Of those that it has made and not deleted.
        self._session = session

    def get(self, path: str) -> Reply:
        return self._session.request("GET", self.url + path, headers=self.kind.headers)

    def show(self, resource_id: str) -> Json:
        shown = self.get(f"/{resource_id}").json()[self.kind.name]
        if shown["id"] != resource_id:
            raise Failed(f"Asked for {resource_id}, and was shown {shown['id']}.")
        return shown

    def create(self, pause: Pause = closely) -> str:
        """Return a new resource's id, once a GET has shown it available."""
        began, name = time.monotonic(), self.kind.name
        body = {name: self.kind.fields | {"name": f"{name}-{len(self.ids)}"}}
        reply = self._session.request("POST", self.url, body, self.kind.headers)
        resource_id = reply.json()[name]["id"]
        self._wait(resource_id, "available", ("creating",), pause, began)
        self.ids.append(resource_id)
        return resource_id

    def delete(self, resource_id: str, pause: Pause = closely) -> None:
        began = time.monotonic()
        self._session.request("DELETE", f"{self.url}/{resource_id}", headers=self.kind.headers)
        self._wait(resource_id, "gone", ("available", "deleting", "deleted"), pause, began)
        self.ids.remove(resource_id)

    def list_in_detail(self) -> tuple[float, list[str]]:
        """Follow every page. Return the seconds, without the client's parsing, and the ids."""
        url, key, seconds, found = f"{self.url}/detail", f"{self.kind.name}s", 0.0, []
        while url:
            began = time.perf_counter()
            reply = self._session.request("GET", url, headers=self.kind.headers)
            seconds += time.perf_counter() - began
            page = reply.json()
            found += [each["id"] for each in page[key]]
            if len(set(found)) < len(found):
                raise Failed(f"GET {url} repeats {key}.")
            links = page.get(f"{key}_links", ()) if page[key] else ()
            url = next((link["href"] for link in links if link["rel"] == "next"), "")
        return seconds, found

    def _wait(
        self, resource_id: str, wanted: str, passing: tuple[str, ...], pause: Pause, began: float
    ) -> None:
        url, name = f"{self.url}/{resource_id}", self.kind.name
        while True:
            time.sleep(pause(time.monotonic() - began))
            reply = self._session.request("GET", url, headers=self.kind.headers, missing_ok=True)
            status = "gone" if reply.status == 404 else reply.json()[name]["status"]
            if status == wanted:
                return
            if status not in passing or time.monotonic() - began > TIMEOUT:
                raise Failed(f"The {name} {resource_id} is {status}, and not {wanted}.")
