"""The dashboard's client of the API. Its requests go through the route table, over no socket."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any
from urllib.parse import quote

import httpx

from skerry.core.context import Caller
from skerry.core.errors import SkerryError
from skerry.core.fields import Json
from skerry.http.app import Application
from skerry.http.error_formats import message_in
from skerry.http.in_process import SCOPE_KEY, DryRun, Window

ME = "~me"  # In a path, it stands for the user's id.
TOKENS = "/identity/v3/auth/tokens"
_LATEST = {"OpenStack-API-Version": "volume latest, shared-file-system latest, compute latest"}


class ApiError(SkerryError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class ApiClient:
    """Calls the API as one user, for one page, and caches what it reads.

    The async methods are for the event loop, and the others for the page's thread.
    """

    def __init__(self, application: Application, peer: str, origin: str, token: str = "") -> None:
        """`peer` is the browser's address, and `origin` is what it calls Skerry."""
        self.token = token
        self._application = application
        self._peer = peer
        self._scheme, _, self._host = origin.partition("://")
        self._loop = asyncio.get_running_loop()
        self._read: dict[str, Any] = {}

    async def send(
        self, method: str, path: str, asking: Window | DryRun | None = None, **options: Any
    ) -> httpx.Response:
        async def application(scope: Any, receive: Any, send: Any) -> None:
            await self._application(scope | {SCOPE_KEY: asking}, receive, send)

        own = {"X-Auth-Token": self.token, "Host": self._host}
        headers = _LATEST | own | options.pop("headers", {})
        request = httpx.Request(
            method, f"{self._scheme}://skerry{path}", headers=headers, **options
        )
        transport = httpx.ASGITransport(application, client=(self._peer, 0))
        await (reply := await transport.handle_async_request(request)).aread()
        if reply.is_error:
            raise ApiError(reply.status_code, message_in(reply.json()))
        return reply

    def request(self, method: str, path: str, **options: Any) -> httpx.Response:
        if f"/users/{ME}" in path:
            path = path.replace(ME, self.caller.user_id, 1)
        sending = self.send(method, path, **options)
        return asyncio.run_coroutine_threadsafe(sending, self._loop).result()

    def call(self, method: str, path: str, body: Json | None = None, **options: Any) -> Any:
        """Return the reply, out of its envelope if it has one."""
        reply = self.request(method, path, json=body, **options)
        document = reply.json() if reply.content else {}
        return next(iter(document.values())) if len(document) == 1 else document

    def get(self, path: str, **query: str | int) -> Any:
        url = str(httpx.URL(path, params=query))
        if url not in self._read:
            self._read[url] = self.call("GET", url)
        return self._read[url]

    def all(self, path: str, **query: str | int) -> list[Json]:
        """Return a collection, without the links and counts that come with it."""
        return _collection_in(self.get(path, **query))

    def part(self, path: str, window: Window, query: Mapping[str, str | int]) -> list[Json]:
        """Return a part of a collection, or all of one that leaves `window.total` unset."""
        return _collection_in(self.call("GET", path, asking=window, params=query))

    def find(self, path: str) -> Any:
        """Return a resource, or None if it is gone or the user may not see it."""
        try:
            return self.get(path)
        except ApiError as refusal:
            if refusal.status not in (400, 403, 404):  # A failure says nothing of the resource.
                raise
        return None

    def may(self, method: str, path: str, action: str | None = None) -> bool:
        return self._application.permits(self.caller, method, path, action)

    @cached_property
    def identity(self) -> Json:
        """The user's token, as Keystone describes it."""
        return asyncio.run_coroutine_threadsafe(self._identify(), self._loop).result()

    async def project_id(self) -> str:
        """Return the user's project, or "" if they are not signed in."""
        with suppress(ApiError):
            if self.token:
                self.identity = await self._identify()
                return str(self.identity["project"]["id"])
        return ""

    async def _identify(self) -> Json:
        headers = {"X-Subject-Token": self.token}
        reply = await self.send("GET", f"{TOKENS}?nocatalog", headers=headers)
        if "project" not in (token := reply.json()["token"]):
            raise ApiError(401, "The token is not for a project.")
        return dict(token)

    @cached_property
    def caller(self) -> Caller:
        roles = frozenset(role["name"] for role in self.identity["roles"])
        return Caller(self.identity["user"]["id"], self.identity["project"]["id"], roles)

    @property
    def projects(self) -> list[Json]:
        return self.all("/identity/v3/auth/projects")


def segment(value: object) -> str:
    """Escape a part of a path. Dots too, or ".." would lead to the resource above."""
    return quote(str(value), safe="").replace(".", "%2E")


def _collection_in(reply: Any) -> list[Json]:
    candidates = [reply] if isinstance(reply, list) else reply.values()
    return next(each for each in candidates if isinstance(each, list))


class Item(dict[str, Any]):
    """A resource as the API shows it, with the means to ask more about it."""

    def __init__(self, api: ApiClient, view: Json) -> None:
        super().__init__(view)
        self.api = api

    def related(self, path: str, **query: str | int) -> "list[Item]":
        return [Item(self.api, each) for each in self.api.all(path, **query)]
