"""The dashboard in front of the API, on one port."""

from functools import cached_property
from typing import Any

from skerry.dashboard.paths import ROOT
from skerry.http.app import Application, Asgi, Receive


class WithDashboard:
    """Sends the dashboard's paths to it, and the rest to the API. It is imported on first use."""

    def __init__(self, api: Application, public_url: str | None = None) -> None:
        self._api = api
        self._public_url = public_url

    async def __call__(self, scope: Any, receive: Receive, send: Any) -> None:
        path = scope["path"]
        is_browser = path == "/" and b"text/html" in dict(scope["headers"]).get(b"accept", b"")
        is_ours = is_browser or path == ROOT or path.startswith(f"{ROOT}/")
        await (self._dashboard if is_ours and scope["type"] == "http" else self._api)(
            scope, receive, send
        )

    @cached_property
    def _dashboard(self) -> Asgi:
        from skerry.dashboard.app import Dashboard

        return Dashboard(self._api, self._public_url)
