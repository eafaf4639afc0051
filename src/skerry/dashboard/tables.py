"""A page of a kind's list, as the URL's query searches, sorts and pages it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from urllib.parse import urlencode

from skerry.dashboard.api_client import ApiClient, ApiError, Item
from skerry.dashboard.forms import Entries, Filters
from skerry.dashboard.kinds import Kind, Panel
from skerry.http.in_process import Window

PAGE_SIZE, PANEL_SIZE = 50, 10

Read = Callable[[Window], Sequence[Item]]


@dataclass(frozen=True)
class Table:
    kind: Kind
    items: Sequence[Item]
    window: Window
    query: Entries  # The whole page's, which may have several tables.
    prefix: str  # Of this table's parameters.

    @property
    def total(self) -> int:
        return self.window.total or 0

    @property
    def page(self) -> int:
        return self.window.offset // self.window.limit + 1

    @property
    def pages(self) -> int:
        return max(1, -(-self.total // self.window.limit))

    def kept(self, *dropped: str) -> dict[str, str]:
        """Return the parameters that outlast a change of these. Any change ends the paging."""
        names = {self.prefix + name for name in (*dropped, "page")}
        return {key: values[-1] for key, values in self.query.items() if key not in names}

    def link(self, **changes: str | int) -> str:
        wanted = {self.prefix + name: value for name, value in changes.items() if value}
        return "?" + urlencode(self.kept(*changes) | wanted)

    def order(self, heading: str) -> str | None:
        """Return how the rows are sorted by a column, in ARIA's words."""
        if self.window.sort_key and self.window.sort_key == self.kind.sorts.get(heading):
            return "descending" if self.window.descending else "ascending"
        return None

    def sort_link(self, heading: str) -> str:
        sign = "-" if self.order(heading) == "ascending" else ""
        return self.link(sort=sign + self.kind.sorts[heading])


def read(
    api: ApiClient, kind: Kind, window: Window, where: Filters, path: str | None = None
) -> Sequence[Item]:
    found = api.part(path or kind.path + kind.listed_at, window, {**kind.where, **where})
    items = [Item(api, kind.view(each)) for each in found]
    return items if window.total is not None else _cut(kind, items, window)


def of_list(api: ApiClient, kind: Kind, query: Entries, where: Filters) -> Table:
    return _table(kind, query, "", PAGE_SIZE, lambda window: read(api, kind, window, where))


def of_panel(api: ApiClient, kind: Kind, query: Entries, panel: Panel) -> Table:
    def rows(window: Window) -> Sequence[Item]:
        if panel.where is None:
            return _cut(kind, panel.items, window)
        found = read(api, kind, window, panel.where, panel.path)
        return [Item(api, {**panel.where, **each}) for each in found]  # A view may omit its parent.

    prefix = panel.title.lower().replace(" ", "-") + "."
    return _table(kind, query, prefix, PANEL_SIZE, rows)


def _table(kind: Kind, query: Entries, prefix: str, size: int, rows: Read) -> Table:
    search, sort, page = (query.get(prefix + name, [""])[-1] for name in ("q", "sort", "page"))
    if page and not (page.isascii() and page.isdigit() and len(page) < 8 and int(page)):
        raise ApiError(400, f"'{page}' is not the number of a page.")
    if sort and sort.removeprefix("-") not in kind.sorts.values():
        raise ApiError(400, f"This list cannot be sorted by '{sort}'.")
    offset = (int(page or 1) - 1) * size
    window = Window(size, offset, search.strip(), sort.removeprefix("-") or None, "-" in sort[:1])
    table = Table(kind, rows(window), window, query, prefix)
    if table.page > table.pages:  # Its rows have been deleted, so the last page takes its place.
        window = replace(window, offset=(table.pages - 1) * size, total=None)
        table = Table(kind, rows(window), window, query, prefix)
    return table


def _cut(kind: Kind, items: Sequence[Item], window: Window) -> Sequence[Item]:
    """Do to a list that the API never pages what it does to the others."""
    text = window.search.casefold()
    found = [x for x in items if text in kind.label(x).casefold() or x["id"].startswith(text)]
    if key := window.sort_key:
        found.sort(key=lambda each: each[key] or "", reverse=window.descending)
    window.total = len(found)
    return found[window.offset : window.offset + window.limit]
