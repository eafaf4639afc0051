"""What a browser has asked the dashboard for."""

from dataclasses import dataclass

from skerry.dashboard.api_client import ApiClient
from skerry.dashboard.forms import Entries


@dataclass(frozen=True)
class PageRequest:
    api: ApiClient
    path: str  # Within the dashboard.
    query: str
    entries: Entries  # The form's, or the query's.
    is_post: bool
    visitor: str  # A random cookie, which outlasts the browser's sessions.
    last_scope: str  # Whom the browser's last page was for, as `sessions.scope_of` gives it.

    def entry(self, name: str) -> str:
        return self.entries.get(name, [""])[-1]
