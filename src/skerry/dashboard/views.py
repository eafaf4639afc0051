"""Building a list, a detail page or a form from the declaration of a kind of resource."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import urlencode

from skerry.core.fields import Json
from skerry.dashboard import forms
from skerry.dashboard.api_client import ApiClient, ApiError, Item
from skerry.dashboard.cells import Ref
from skerry.dashboard.forms import Action, Entries, Field
from skerry.dashboard.kinds import Kind
from skerry.dashboard.pages import KINDS

PAGE_SIZE = 50


@dataclass(frozen=True)
class Page:
    template: str
    context: Json = field(default_factory=dict)
    status: int = 200


@dataclass(frozen=True)
class Redirect:
    path: str  # Within the dashboard.
    notice: str | None = None
    session: str | None = None  # A new token, or "" for none.


def listing(api: ApiClient, kind: Kind, query: Entries) -> Page:
    may_widen = api.caller.is_admin and not kind.spans_projects
    everyone = {"all_tenants": "1"} if may_widen and "all_tenants" in query else {}
    marker = {"marker": query["marker"][-1]} if "marker" in query and kind.is_paged else {}
    limit = {"limit": str(PAGE_SIZE + 1)} if kind.is_paged else {}
    found = Item(api, {}).related(kind.path + kind.listed_at, **everyone, **marker, **limit)
    next_query = None
    if kind.is_paged and len(found) > PAGE_SIZE:
        del found[PAGE_SIZE:]
        next_query = urlencode(everyone | {"marker": found[-1]["id"]})
    paging = {"next_query": next_query, "is_first": not marker, "everyone": bool(everyone)}
    return Page("list.html", {"kind": kind, "items": found, **paging})


def detail(api: ApiClient, kind: Kind, record_id: str) -> Page:
    item = _item(api, kind, record_id)
    explanation = api.get(f"/skerry/v1/explain/{record_id}") if kind.is_explained else None
    return Page("detail.html", {"kind": kind, "item": item, "explanation": explanation})


def act(
    api: ApiClient, kind: Kind, record_id: str | None, name: str, entries: Entries, *, submit: bool
) -> Page | Redirect:
    """Show an action's form, or make its request. A refusal shows the form again."""
    actions = (*kind.actions, *kind.panel_actions) if record_id else kind.creations
    if (action := next((each for each in actions if each.name == name), None)) is None:
        raise ApiError(404, "There is no such page.")
    if not action.is_open_to(api):
        raise ApiError(403, f"Your roles on this project do not allow '{action.label}'.")
    item = _item(api, kind, record_id) if record_id else Item(api, {})
    context = {"kind": kind, "item": item, "action": action}
    if action.shows:
        return Page("reading.html", context | {"content": action.shows(item)})
    fields = action.fields(item) if action.fields else ()
    errors: dict[str, str] = {}
    if not submit:
        entries = {each.name: [each.default] for each in fields} | dict(entries)
    elif not (errors := forms.missing(asked := forms.applicable(fields, entries), entries)):
        try:
            return _submit(kind, item, action, asked, entries)
        except ApiError as refusal:
            if refusal.status == 401:
                raise
            errors = forms.errors_by_field(asked, entries, str(refusal))
    form = {"fields": fields, "entries": entries, "errors": errors}
    return Page("form.html", context | form, 422 if errors else 200)


def offered(item: Item, actions: Sequence[Action]) -> list[Action]:
    return [each for each in actions if each.is_open_to(item.api) and each.when(item)]


def resolve(api: ApiClient, ref: Ref) -> tuple[str, str | None]:
    """Return a resource's name, and its page if the user may see that."""
    kind = KINDS[ref.slug]
    if (found := api.find(f"{kind.path}/{ref.id}")) is None:
        return ref.id[:8], None
    return kind.label(Item(api, found)), f"/{ref.slug}/{ref.id}"


def above(kind: Kind, item: Item) -> str:
    """Return the page that leads to a resource's own."""
    parent = kind.parent(item) if item else None
    return f"/{parent.slug}/{parent.id}" if parent else f"/{kind.slug}"


def _item(api: ApiClient, kind: Kind, record_id: str) -> Item:
    return Item(api, api.get(f"{kind.path}/{record_id}"))


def _submit(
    kind: Kind, item: Item, action: Action, fields: Sequence[Field], entries: Entries
) -> Redirect:
    reply = action.send(item, values := forms.values(fields, entries))
    notice = action.then(item, values, reply) or f"{action.label}: the request was accepted."
    if action.makes:
        return Redirect(f"/{action.makes}/{reply['id']}", notice)
    return Redirect(above(kind, item) if action.removes else f"/{kind.slug}/{item['id']}", notice)
