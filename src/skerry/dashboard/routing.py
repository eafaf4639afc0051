"""Which page answers a path."""

import re

from skerry.dashboard import session_pages, sessions, views
from skerry.dashboard.api_client import ApiError
from skerry.dashboard.page_request import PageRequest
from skerry.dashboard.pages import KINDS, overview
from skerry.dashboard.views import Page, Redirect

UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_RESOURCE = re.compile(rf"/(?P<slug>[a-z-]+)(?:/(?P<id>{UUID}))?(?:/(?P<action>[a-z-]+))?")


def route(page_request: PageRequest) -> Page | Redirect:
    api, path = page_request.api, page_request.path
    if path in session_pages.PAGES:
        return session_pages.answer(page_request)
    _ = api.identity  # Nobody goes further without a token that works.
    if page_request.is_post:
        sessions.require_own_form(api, page_request.entry("csrf"))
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
