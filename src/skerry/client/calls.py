"""Calling the API, and waiting for what a call has begun."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, TypeVar

import httpx

from skerry.core.errors import SkerryError
from skerry.core.fields import Json

T = TypeVar("T")


class Refused(SkerryError):
    """The API answered with an error, or a resource ended in one."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class TimedOut(Refused):
    """What was waited for may still come."""


class Calls(ABC):
    """Paths begin with the service: "/volume/v3/volumes"."""

    project_id: str

    @abstractmethod
    def request(self, method: str, path: str, **options: Any) -> httpx.Response:
        """Raise `Refused` if the reply is an error."""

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
            try:
                resource = self.get(path)
            except Refused as refusal:
                return refusal.status == 404
            self._refuse_if_failed(path, resource)
            if request_id and _status_of(resource) in ("available", "active"):
                for told in self._messages(resource):
                    if told["request_id"] == request_id:
                        raise Refused(f"{path} stays. {told['user_message']}")
            return False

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
            raise TimedOut(f"Waited {timeout:g} seconds in vain for {what}.")
        time.sleep(pause)
        pause = min(pause * 1.3, longest_pause)
    return found


def _unwrap(reply: httpx.Response) -> Any:
    """Take a body out of its envelope, if it has one."""
    body = reply.json() if reply.content else None
    return next(iter(body.values())) if isinstance(body, dict) and len(body) == 1 else body


def _status_of(resource: Json) -> str:
    return str(resource.get("status") or resource.get("state", ""))
