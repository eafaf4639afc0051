"""Building a list, a detail page or a form from the declaration of a kind of resource."""

from dataclasses import dataclass, field

from skerry.core.fields import Json
from skerry.dashboard import choices, forms, refusals, tables
from skerry.dashboard.actions import Action, Revealed
from skerry.dashboard.api_client import ApiClient, ApiError, Item
from skerry.dashboard.cells import Ref, copyable
from skerry.dashboard.forms import Entries
from skerry.dashboard.kinds import Kind, Standalone
from skerry.dashboard.offers import Form
from skerry.dashboard.page_request import PageRequest
from skerry.dashboard.pages import KINDS

_CHECK = "_check"  # A form that has this is shown again, and not submitted. It may name a search.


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
    if not kind.is_listed_for(api):
        raise ApiError(403, f"Your roles on this project do not allow listing {kind.noun}s.")
    may_widen = api.caller.is_admin and bool(kind.owner) and not kind.spans_projects
    everyone = may_widen and "all_tenants" in query
    table = tables.of_list(api, kind, query, {"all_tenants": 1} if everyone else {})
    scope = {"may_widen": may_widen, "everyone": everyone}
    return Page("list.html", {"kind": kind, "table": table, **scope})


def detail(api: ApiClient, kind: Kind, record_id: str, query: Entries) -> Page:
    if (item := kind.find(api, record_id)) is None:
        return _gone(kind)
    explanation = api.get(f"/skerry/v1/explain/{record_id}") if kind.is_explained else None
    panels = [
        (each, each.slug and tables.of_panel(api, KINDS[each.slug], query, each))
        for each in kind.panels(item)
    ]
    facts = [(name, getter(item)) for name, getter in {**kind.columns, **kind.facts}.items()]
    if (owner := kind.owner and item.get(kind.owner)) and owner != api.caller.project_id:
        facts.append(("Project", Ref("projects", owner)))
    facts.append(("ID", copyable(record_id)))
    shown = {"facts": facts, "panels": panels, "explanation": explanation}
    return Page("detail.html", {"kind": kind, "item": item, **shown})


def act(
    api: ApiClient, kind: Kind, record_id: str | None, name: str, entries: Entries, *, submit: bool
) -> Page | Redirect:
    """Show an action's form, or make its request. A refusal shows the form again."""
    actions = (*kind.actions, *kind.panel_actions) if record_id else kind.creations
    if (action := next((each for each in actions if each.name == name), None)) is None:
        raise ApiError(404, "There is no such page.")
    if not action.is_open_to(api):
        raise ApiError(403, f"Your roles on this project do not allow '{action.label}'.")
    if (item := kind.find(api, record_id) if record_id else Item(api, {})) is None:
        return _gone(kind)
    if action.shows:
        return _reading(kind, item, action)
    form = Form(item, action)
    if not submit or _CHECK in entries:
        return _form(kind, form, entries if submit else {**form.defaults, **entries}, {})
    asked = forms.applicable(form.fields, entries)
    if not (errors := forms.missing(asked, entries)):
        try:
            return _submit(kind, item, action, forms.values(asked, entries))
        except ApiError as refusal:
            errors = refusals.by_field(asked, entries, str(refusal))
    return _form(kind, form, entries, errors)


def standalone(page: Standalone, page_request: PageRequest) -> Page:
    if not page.is_listed_for(page_request.api):
        raise ApiError(403, f"Your roles on this project do not allow '{page.title}'.")
    context = page.context(page_request) | {"page": page, "here": page.slug}
    return Page(page.template or f"{page.slug}.html", context)


def resolve(api: ApiClient, ref: Ref) -> tuple[str, str | None]:
    """Return a resource's name, and its page if the user may see that."""
    kind = KINDS[ref.slug]
    found = kind.find(api, ref.id)
    return (kind.label(found), kind.page(ref.id)) if found else (ref.id[:8], None)


def above(kind: Kind, item: Item) -> str:
    """Return the page that leads to a resource's own."""
    if parent := kind.parent(item) if item else None:
        return KINDS[parent.slug].page(parent.id)
    return f"/{kind.slug}" if kind.is_listed_for(item.api) else "/"


def _gone(kind: Kind) -> Page:
    return Page("gone.html", {"kind": kind}, 404)


def _reading(kind: Kind, item: Item, action: Action) -> Page:
    assert action.shows
    try:
        shown = {"content": action.shows(item, action.send(item, {})), "refusal": None}
    except ApiError as refusal:
        shown = {"content": None, "refusal": str(refusal)}
    return Page("reading.html", {"kind": kind, "item": item, "action": action, **shown})


def _form(kind: Kind, form: Form, entries: Entries, errors: dict[str, str]) -> Page:
    searched = (x.name for x in form.fields if choices.search_key(x) in entries.get(_CHECK, ()))
    entries, offered = form.choose(entries, next(searched, None))
    context = {"kind": kind, "item": form.item, "action": form.action, "fields": form.fields}
    obstacle = None if errors or not form.item else form.obstacle()
    state = {"entries": entries, "choices": offered, "errors": errors, "obstacle": obstacle}
    return Page("form.html", context | state, 422 if errors else 200)


def _submit(kind: Kind, item: Item, action: Action, values: Json) -> Page | Redirect:
    outcome = action.then(item, values, reply := action.send(item, values))
    if action.makes:
        following = KINDS[action.makes].page(action.made_id(reply))
    elif action.leads_to:
        following = action.leads_to
    else:
        following = kind.page(item["id"]) if item and not action.removes else above(kind, item)
    if isinstance(outcome, Revealed):
        context = {"kind": kind, "item": item, "action": action, "following": following}
        return Page("revealed.html", context | {"revealed": outcome})
    notice = outcome or f"{action.label}: the request was accepted."
    return Redirect("/sign-in", notice, "") if action.signs_out else Redirect(following, notice)
