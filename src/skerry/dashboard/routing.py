"""Which page answers a path, and what follows a refusal."""

import re
from dataclasses import dataclass
from urllib.parse import urlencode

from skerry.dashboard import sessions, views
from skerry.dashboard.api_client import ApiClient, ApiError
from skerry.dashboard.forms import Entries
from skerry.dashboard.pages import KINDS, overview
from skerry.dashboard.views import Page, Redirect

UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_RESOURCE = re.compile(rf"/(?P<slug>[a-z-]+)(?:/(?P<id>{UUID}))?(?:/(?P<action>[a-z-]+))?")
_OWN_PAGE = re.compile(r"(/[a-z0-9-]+)+")


@dataclass(frozen=True)
class PageRequest:
    api: ApiClient
    path: str  # Within the dashboard.
    entries: Entries  # The form's, or the query's.
    is_post: bool
    secret: str  # What its forms' tokens are made from: the session, or else a random cookie.

    def entry(self, name: str) -> str:
        return self.entries.get(name, [""])[-1]


def route(page_request: PageRequest) -> Page | Redirect:
    api, path = page_request.api, page_request.path
    if path != "/sign-in":
        _ = api.identity  # Nobody goes further without a token that works.
    if page_request.is_post:
        sessions.require_csrf(page_request.secret, page_request.entry("csrf"))
    if path == "/sign-in":
        return _sign_in(page_request)
    if path == "/sign-out" and page_request.is_post:
        sessions.sign_out(api)
        return Redirect("/sign-in", "You are signed out.", session="")
    if path == "/project" and page_request.is_post:
        return Redirect("/", session=sessions.switch(api, page_request.entry("project")))
    if not path:
        return Page("overview.html", overview.context(api))
    if (found := _RESOURCE.fullmatch(path)) and (kind := KINDS.get(found["slug"])):
        if found["action"]:
            name = found["action"]
            return views.act(
                api, kind, found["id"], name, page_request.entries, submit=page_request.is_post
            )
        if found["id"]:
            return views.detail(api, kind, found["id"])
        if kind.about:
            return views.listing(api, kind, page_request.entries)
    raise ApiError(404, "There is no such page.")


def _sign_in(page_request: PageRequest) -> Page | Redirect:
    wanted = page_request.entry("next") if _OWN_PAGE.fullmatch(page_request.entry("next")) else "/"
    form = {"user": page_request.entry("user"), "domain": page_request.entry("domain") or "Default"}
    if not page_request.is_post:
        return Page("sign_in.html", form | {"next": wanted, "error": None})
    try:
        token = sessions.sign_in(
            page_request.api, form["user"], page_request.entry("password"), form["domain"]
        )
    except ApiError as refusal:
        return Page("sign_in.html", form | {"next": wanted, "error": str(refusal)}, 422)
    return Redirect(wanted, session=token)


def after_refusal(page_request: PageRequest, refusal: ApiError) -> Page | Redirect:
    if refusal.status != 401:
        return Page("error.html", {"message": str(refusal), "code": refusal.status}, refusal.status)
    if page_request.path == "/project" and page_request.api.find(
        "/skerry/v1/status"
    ):  # The session is sound.
        return Page("error.html", {"message": str(refusal), "code": 403}, 403)
    query = (
        f"?{urlencode({'next': page_request.path})}"
        if page_request.path and not page_request.is_post
        else ""
    )
    notice = "Your session has ended. Sign in again." if page_request.api.token else None
    return Redirect(f"/sign-in{query}", notice, session="")
