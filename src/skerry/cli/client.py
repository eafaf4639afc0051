"""A small client of the public API."""

import ssl
from typing import Any

import httpx

from skerry.client.calls import Calls, Refused, until
from skerry.core.errors import Unavailable
from skerry.core.fields import Json
from skerry.http.error_formats import message_in
from skerry.node import credentials
from skerry.node.state_directory import StateDirectory

__all__ = ["Client", "Refused", "message_of", "until"]


class Client(Calls):
    """It signs in with a password, and calls over HTTP."""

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
            status = reply.status_code
            raise Refused(f"{method} {path} gave {status}: {message_of(reply)}", status)
        return reply


def message_of(reply: httpx.Response) -> str:
    return message_in(reply.json())


def _domain(auth: Json, whose: str) -> Json:
    if name := auth.get(f"{whose}_domain_name"):
        return {"domain": {"name": name}}
    return {"domain": {"id": auth.get(f"{whose}_domain_id", "default")}}
