"""An administrator's session. Tempest has an environment of its own, which lacks Skerry."""

import ipaddress
import json
import sys
import urllib.error
import urllib.parse
import urllib.request
from typing import Any


class Cloud:
    def __init__(self, auth: dict[str, str]) -> None:
        self.auth = auth
        self.origin = auth["auth_url"].removesuffix("/identity/v3")
        if not _is_loopback(urllib.parse.urlsplit(self.origin).hostname or ""):
            sys.exit(f"Tempest creates and deletes freely, and {self.origin} is not on loopback.")
        self._headers = {"X-OpenStack-Manila-API-Version": "latest"}
        domain = {"id": "default"}
        user = {"name": auth["username"], "domain": domain, "password": auth["password"]}
        identity = {"methods": ["password"], "password": {"user": user}}
        scope = {"project": {"name": auth["project_name"], "domain": domain}}
        body = {"auth": {"identity": identity, "scope": scope}}
        reply = self.send("POST", "/identity/v3/auth/tokens", body)
        self._headers["X-Auth-Token"] = reply.headers["X-Subject-Token"]

    def send(self, method: str, path: str, body: dict[str, Any] | bytes | None = None) -> Any:
        kind = "octet-stream" if isinstance(body, bytes) else "json"
        data = json.dumps(body).encode() if isinstance(body, dict) else body
        headers = self._headers | {"Content-Type": f"application/{kind}"}
        request = urllib.request.Request(self.origin + path, data, headers, method=method)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            return direct.open(request, timeout=60)
        except urllib.error.HTTPError as reply:
            if reply.code != 300:  # Version lists answer "multiple choices".
                sys.exit(f"{method} {path} gave {reply.code}: {reply.read(300)!r}")
            return reply
        except urllib.error.URLError as error:
            sys.exit(f"Skerry does not answer at {self.origin}: {error.reason}")

    def get(self, path: str) -> Any:
        return json.load(self.send("GET", path))

    def highest_version(self, service: str) -> str:
        versions = self.get(f"/{service}/")["versions"]
        return next(each["version"] for each in versions if each["status"] == "CURRENT")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
