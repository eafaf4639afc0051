"""A kind of resource, declared once for its list, its page and its actions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import quote

from skerry.core.fields import Json
from skerry.dashboard import cells
from skerry.dashboard.actions import Action
from skerry.dashboard.api_client import ApiClient, Item, segment
from skerry.dashboard.cells import Getter, Ref, Status
from skerry.dashboard.forms import Filters
from skerry.dashboard.page_request import PageRequest

ESCAPE = "~"  # It precedes an id that a URL would take for something else.


@dataclass(frozen=True)
class Panel:
    """A part of a resource's page: a table of another kind, rows of plain cells, or facts."""

    title: str
    empty: str  # A panel that has nothing to say when it is empty is left out then.
    slug: str | None = None
    where: Filters | None = None  # It selects from that kind's list, or from the one at `path`.
    path: str | None = None
    items: Sequence[Item] = ()  # For those that no query selects.
    headings: Sequence[str] = ()
    rows: Sequence[Sequence[object]] = ()
    facts: Mapping[str, object] = field(default_factory=dict)
    content: object = None  # One cell that fills it.
    actions: Sequence[Action] = ()  # On the page's own resource.
    omit: Sequence[str] = ()  # Columns that would only repeat the page.


@dataclass(frozen=True)
class Kind:
    slug: str
    noun: str
    path: str  # Of its collection in the API.
    columns: Mapping[str, Getter]  # After the name and the status. They are facts too.
    about: str = ""  # A kind that has this has a list.
    empty: str = ""
    plural: str = ""  # If it is not the noun and an s.
    listed_at: str = "/detail"
    where: Filters = field(default_factory=dict)  # For a kind that is a part of a collection.
    shown_as: str | None = None  # The slug of the kind whose pages such a part's resources have.
    is_for_admins: bool = False  # Such a part is always empty for others.
    spans_projects: bool = False  # An administrator's list has everyone's, unasked.
    sorts: Mapping[str, str] = field(default_factory=dict)  # The API's sort keys, by heading.
    view: Callable[[Json], Json] = lambda found: found
    label: Callable[[Item], str] = lambda item: str(item.get("name") or item["id"][:8])
    status: Callable[[Item], Status] | None = field(default=cells.status_in())
    facts: Mapping[str, Getter] = field(default_factory=dict)
    owner: str | None = "project_id"  # The key that names its project.
    parent: Callable[[Item], Ref | None] = lambda _: None
    banner: Getter = lambda _: None
    panels: Callable[[Item], Sequence[Panel]] = lambda _: ()
    creations: Sequence[Action] = ()
    actions: Sequence[Action] = ()
    panel_actions: Sequence[Action] = ()  # Offered by a panel, and not at the top of the page.
    is_explained: bool = False

    @property
    def title(self) -> str:
        words = self.plural or f"{self.noun}s"
        return words[0].upper() + words[1:]

    def is_listed_for(self, api: ApiClient) -> bool:
        is_kept_from = self.is_for_admins and not api.caller.is_admin
        return bool(self.about) and api.may("GET", self.path) and not is_kept_from

    def page(self, record_id: str) -> str:
        """Return the path of a resource's page. Users choose the ids of flavors and key pairs."""
        is_ambiguous = record_id.startswith(".") or any(
            record_id == each.name for each in self.creations
        )
        return f"/{self.shown_as or self.slug}/{ESCAPE * is_ambiguous}{quote(record_id, safe='')}"

    def find(self, api: ApiClient, record_id: str) -> Item | None:
        """Return a resource, unless it is gone or the user may not see it."""
        found = api.find(f"{self.path}/{segment(record_id)}")
        is_one = isinstance(found, dict) and not any(key.endswith("_links") for key in found)
        item = Item(api, self.view(found)) if is_one else None
        return item if item and item.get("id") == record_id else None


@dataclass(frozen=True)
class Standalone:
    """A page that is no list of resources."""

    slug: str
    title: str
    path: str  # It is open to those who may read this from the API.
    context: Callable[[PageRequest], Json]
    template: str = ""  # If it is not named after the slug.

    def is_listed_for(self, api: ApiClient) -> bool:
        return api.may("GET", self.path)


class Section(NamedTuple):
    """An entry of the navigation. Its kinds' lists are the tabs of one page."""

    title: str
    kinds: Sequence[Kind | Standalone]

    def open_to(self, api: ApiClient) -> list[Kind | Standalone]:
        return [each for each in self.kinds if each.is_listed_for(api)]


def by_name(**keys: str) -> dict[str, str]:
    """Return the sort keys of the usual columns, and of those that are named here."""
    return {"Name": "name", "Created": "created_at", **keys}
