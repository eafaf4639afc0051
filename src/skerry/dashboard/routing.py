"""Which page answers a path."""

import re

from skerry.dashboard import session_pages, sessions, views
from skerry.dashboard.api_client import ApiError
from skerry.dashboard.kinds import ESCAPE
from skerry.dashboard.page_request import PageRequest
from skerry.dashboard.pages import KINDS, STANDALONE, overview
from skerry.dashboard.views import Page, Redirect

_RESOURCE = re.compile(r"/(?P<slug>[a-z-]+)(?:/(?P<id>[^/]+))?(?:/(?P<action>[a-z-]+))?")


def route(page_request: PageRequest) -> Page | Redirect:
    api, path = page_request.api, page_request.path
    if path in session_pages.PAGES:
        return session_pages.answer(page_request)
    _ = api.identity  # Nobody goes further without a token that works.
    if page_request.is_post:
        sessions.require_own_form(api, page_request.entry("csrf"))
    if not path:
        return Page("overview.html", overview.context(api) | {"here": "overview"})
    if page := STANDALONE.get(path.removeprefix("/")):
        return views.standalone(page, page_request)
    if (found := _RESOURCE.fullmatch(path)) and (kind := KINDS.get(found["slug"])):
        entries, record_id, name = page_request.entries, found["id"], found["action"]
        if not name and any(record_id == each.name for each in kind.creations):
            record_id, name = None, record_id
        record_id = record_id and record_id.removeprefix(ESCAPE)
        if name:
            return views.act(api, kind, record_id, name, entries, submit=page_request.is_post)
        if record_id:
            return views.detail(api, kind, record_id, entries)
        if kind.about:
            return views.listing(api, kind, entries)
    raise ApiError(404, "There is no such page.")
