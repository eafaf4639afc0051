"""The pages that sign in, sign out and switch project, and the way back to them."""

from urllib.parse import quote, unquote, urlencode

from skerry.dashboard import sessions
from skerry.dashboard.api_client import ApiError
from skerry.dashboard.page_request import PageRequest
from skerry.dashboard.views import Page, Redirect

_PROJECTS_SHOWN = 20


def answer(page_request: PageRequest) -> Page | Redirect:
    """Their forms belong to the browser, so they still work after the session has changed."""
    if page_request.is_post:
        sessions.require_csrf(page_request.visitor, page_request.entry("csrf"))
    return PAGES[page_request.path](page_request)


def after_refusal(page_request: PageRequest, refusal: ApiError) -> Page | Redirect:
    if refusal.status != 401:
        return Page("error.html", {"message": str(refusal), "code": refusal.status}, refusal.status)
    query = ""
    if page_request.path and page_request.path not in PAGES:
        wanted = f"{quote(page_request.path)}?{page_request.query}".rstrip("?")
        query = f"?{urlencode({'next': wanted})}"
    lost = ", so nothing was done" if page_request.is_post else ""
    notice = f"Your session has ended{lost}. Sign in again." if page_request.api.token else None
    return Redirect(f"/sign-in{query}", notice, session="")


def _sign_in(page_request: PageRequest) -> Page | Redirect:
    api, wanted = page_request.api, _own_page(page_request.entry("next"))
    form = {"user": page_request.entry("user"), "domain": page_request.entry("domain") or "Default"}
    if not page_request.is_post:
        return Page("sign_in.html", form | {"next": wanted, "error": None})
    password, last_scope = page_request.entry("password"), page_request.last_scope
    try:
        session = sessions.sign_in(api, form["user"], password, form["domain"], last_scope)
    except ApiError as refusal:
        return Page("sign_in.html", form | {"next": wanted, "error": str(refusal)}, 422)
    if session.has_lost_project:
        notice = "Your last project is no longer open to you, so this is another."
        return Redirect("/", notice, session.token)
    return Redirect(wanted, session=session.token)


def _sign_out(page_request: PageRequest) -> Redirect:
    if not page_request.is_post:
        raise ApiError(404, "There is no such page.")
    sessions.sign_out(page_request.api)
    return Redirect("/sign-in", "You are signed out.", session="")


def _switch_project(page_request: PageRequest) -> Page | Redirect:
    api, wanted = page_request.api, page_request.entry("project")
    current = api.caller.project_id
    if not page_request.is_post:
        text = page_request.entry("search").strip()
        found = [each for each in api.projects if text.casefold() in each["name"].casefold()]
        shown = {"projects": found[:_PROJECTS_SHOWN], "total": len(found), "search": text}
        return Page("switch_project.html", shown)
    if wanted == current:
        return Redirect("/")
    return Redirect("/", session=sessions.switch(api, wanted))


def _own_page(wanted: str) -> str:
    """Return a path and its query, or the overview's if they could lead out of the dashboard."""
    path, mark, query = wanted.partition("?")
    root, *segments = (path := unquote(path)).split("/")
    if root or not segments or {"", ".", ".."} & set(segments):
        return "/"
    return quote(path) + mark + quote(query, safe="%&=+")


PAGES = {"/sign-in": _sign_in, "/sign-out": _sign_out, "/project": _switch_project}
