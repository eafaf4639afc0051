"""A small client of the public API."""

import ssl
import time
from collections.abc import Callable
from typing import Any, TypeVar

import httpx

from skerry.core.errors import SkerryError, Unavailable
from skerry.core.fields import Json
from skerry.http.error_formats import message_in
from skerry.node import credentials
from skerry.node.state_directory import StateDirectory

T = TypeVar("T")


class Refused(SkerryError):
    """The API answered with an error, or a resource ended in one."""


class Client:
    """Paths begin with the service: "/volume/v3/volumes"."""

    def __init__(self, auth: Json, transport: httpx.BaseTransport | None = None) -> None:
        is_secure = auth["auth_url"].startswith("https:")
        self.tls = ssl.create_default_context(cafile=auth.get("cacert")) if is_secure else None
        self.http = httpx.Client(
            base_url=auth["auth_url"].removesuffix("/identity/v3"),
            headers={"X-OpenStack-Manila-API-Version": "latest"},
            transport=transport,
            timeout=120,
            verify=self.tls or False,
            trust_env=False,  # A proxy has no business with this machine's own cloud.
        )
        user = {"name": auth["username"], "password": auth["password"], **_domain(auth, "user")}
        identity = {"methods": ["password"], "password": {"user": user}}
        scope = {"project": {"name": auth["project_name"], **_domain(auth, "project")}}
        body = {"auth": {"identity": identity, "scope": scope}}
        reply = self.request("POST", "/identity/v3/auth/tokens", json=body)
        self.http.headers["X-Auth-Token"] = reply.headers["X-Subject-Token"]
        token = reply.json()["token"]
        self.project_id: str = token["project"]["id"]
        self.is_admin = any(role["name"] == "admin" for role in token["roles"])

    @staticmethod
    def auth_of(state: StateDirectory, cloud: str) -> Json:
        entry = credentials.read(state)["clouds"][cloud]
        return {**entry["auth"], "cacert": entry.get("cacert")}

    def request(self, method: str, path: str, **options: Any) -> httpx.Response:
        try:
            reply = self.http.request(method, path, **options)
        except httpx.TransportError as error:
            where = self.http.base_url
            raise Unavailable(f"Skerry does not answer at {where}: {error}.") from None
        if reply.is_error:
            raise Refused(f"{method} {path} gave {reply.status_code}: {message_of(reply)}")
        return reply

    def get(self, path: str, **query: str | int) -> Any:
        return _unwrap(self.request("GET", path, params=query or None))

    def post(self, path: str, /, **body: object) -> Any:
        return _unwrap(self.request("POST", path, json=body))

    def wait(self, path: str, *statuses: str, timeout: float = 180) -> Json:
        """Wait until a resource has one of these statuses. If it fails, raise with the reason."""

        def reached() -> Json | None:
            resource: Json = self.get(path)
            if _status_of(resource) in statuses:
                return resource
            self._refuse_if_failed(path, resource)
            return None

        return until(reached, f"{path} to become {statuses[0]}", timeout)

    def remove(self, path: str) -> None:
        """Delete a resource, and return once it is gone."""
        self.wait_until_gone(path, self.request("DELETE", path).headers["X-OpenStack-Request-Id"])

    def wait_until_gone(self, path: str, request_id: str | None = None) -> None:
        """Wait until a resource is gone, or raise if its deletion is refused later."""

        def is_gone() -> bool:
            if (reply := self.http.get(path)).is_success:
                self._refuse_if_failed(path, resource := _unwrap(reply))
                if request_id and _status_of(resource) in ("available", "active"):
                    for told in self._messages(resource):
                        if told["request_id"] == request_id:
                            raise Refused(f"{path} stays. {told['user_message']}")
            return reply.status_code == 404

        until(is_gone, f"{path} to go")

    def _refuse_if_failed(self, path: str, resource: Json) -> None:
        # Nova shows a server as ERROR also while it is being deleted or rebuilt.
        if "error" in _status_of(resource).lower() and not resource.get("OS-EXT-STS:task_state"):
            reason = told[0]["user_message"] if (told := self._messages(resource)) else ""
            raise Refused(f"{path} is {_status_of(resource)}. {reason}")

    def _messages(self, resource: Json) -> list[Json]:
        return list(self.get("/skerry/v1/messages", resource_id=resource["id"], all_tenants=1))


def until(
    probe: Callable[[], T | None], what: str, timeout: float = 180, longest_pause: float = 0.2
) -> T:
    deadline, pause = time.monotonic() + timeout, 0.005
    while not (found := probe()):
        if time.monotonic() > deadline:
            raise Refused(f"Waited {timeout:g} seconds in vain for {what}.")
        time.sleep(pause)
        pause = min(pause * 1.3, longest_pause)
    return found


def message_of(reply: httpx.Response) -> str:
    return message_in(reply.json())


def _domain(auth: Json, whose: str) -> Json:
    if name := auth.get(f"{whose}_domain_name"):
        return {"domain": {"name": name}}
    return {"domain": {"id": auth.get(f"{whose}_domain_id", "default")}}


def _unwrap(reply: httpx.Response) -> Any:
    """Take a body out of its envelope, if it has one."""
    body = reply.json() if reply.content else None
    return next(iter(body.values())) if isinstance(body, dict) and len(body) == 1 else body


def _status_of(resource: Json) -> str:
    return str(resource.get("status") or resource.get("state", ""))
