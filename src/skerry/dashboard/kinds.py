"""A kind of resource, declared once for its list, its page and its actions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from skerry.dashboard import cells
from skerry.dashboard.api_client import Item
from skerry.dashboard.cells import Getter, Ref, Status
from skerry.dashboard.forms import Action


@dataclass(frozen=True)
class Panel:
    """A part of a resource's page: a table of another kind, or rows of plain cells."""

    title: str
    empty: str
    slug: str | None = None
    items: Sequence[Item] = ()
    headings: Sequence[str] = ()
    rows: Sequence[Sequence[object]] = ()
    actions: Sequence[Action] = ()  # On the page's own resource.
    omit: Sequence[str] = ()  # Columns that would only repeat the page.


@dataclass(frozen=True)
class Kind:
    slug: str
    noun: str
    path: str  # Of its collection in the API.
    columns: Mapping[str, Getter]  # After the name and the status. They are facts too.
    about: str = ""  # A kind that has this has a list, and a place in the navigation.
    empty: str = ""
    listed_at: str = "/detail"
    is_paged: bool = True
    spans_projects: bool = False  # An administrator's list has everyone's, unasked.
    label: Callable[[Item], str] = lambda item: str(item.get("name") or item["id"][:8])
    status: Callable[[Item], Status] = field(default=cells.status_in())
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
        return f"{self.noun.capitalize()}s"
