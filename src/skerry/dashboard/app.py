"""The dashboard's paths, cookies and headers."""

import asyncio
import logging
import re
import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, quote, unquote, urlencode, urlsplit

import falcon.asgi
from falcon.asgi import Request, Response

from skerry.core.errors import SkerryError
from skerry.core.fairness import FairPool, WorkSettings
from skerry.dashboard import rendering, sessions, views
from skerry.dashboard.api_client import ApiClient, ApiError
from skerry.dashboard.forms import Entries
from skerry.dashboard.pages import KINDS, images, overview
from skerry.dashboard.paths import ROOT
from skerry.dashboard.views import Page, Redirect
from skerry.http.app import Application, Receive, read_body, with_timeouts

log = logging.getLogger(__name__)

_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_RESOURCE = re.compile(rf"/(?P<slug>[a-z-]+)(?:/(?P<id>{_UUID}))?(?:/(?P<action>[a-z-]+))?")
_UPLOAD = re.compile(rf"/images/({_UUID})/file")
_OWN_PAGE = re.compile(r"(/[a-z0-9-]+)+")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


@dataclass(frozen=True)
class PageRequest:
    api: ApiClient
    path: str  # Within the dashboard.
    entries: Entries  # The form's, or the query's.
    is_post: bool
    secret: str  # What its forms' tokens are made from: the session, or else a random cookie.

    def entry(self, name: str) -> str:
        return self.entries.get(name, [""])[-1]


class Dashboard:
    def __init__(self, api: Application, public_url: str | None) -> None:
        self._api = api
        self._public = urlsplit(public_url or "")
        self._base = self._public.path + ROOT
        self._pages = FairPool("page", WorkSettings(threads_per_project=4, threads_per_backend=8))
        self._sign_ins = ThreadPoolExecutor(8, "sign-in")  # They wait when passwords are guessed.
        self._falcon = falcon.asgi.App(middleware=[_Headers()], sink_before_static_route=False)
        self._falcon.add_static_route(f"{ROOT}/static", Path(__file__).with_name("static"))
        self._falcon.add_sink(self._respond)

    async def __call__(self, scope: Any, receive: Receive, send: Any) -> None:
        await self._falcon(scope, with_timeouts(scope, receive), send)

    async def _respond(self, req: Request, resp: Response | None, **kwargs: Any) -> None:
        assert resp is not None
        request, response = req, resp  # Falcon's protocol fixes the parameters' names.
        jar = _Cookies(request, response, self._base, is_secure=self._public.scheme == "https")
        peer = str((request.scope.get("client") or [""])[0])
        api = ApiClient(self._api, peer, jar.get("session"))
        path = request.path.removeprefix(ROOT).rstrip("/")
        secret = api.token or jar.get("visitor") or jar.set("visitor", secrets.token_hex(16))
        try:
            if request.method == "PUT" and (upload := _UPLOAD.fullmatch(path)):
                sessions.require_csrf(api.token, request.get_header("X-CSRF-Token") or "")
                await images.receive(api, upload[1], request.content_length, request.stream)
                response.status = 204
                return
            entries = await _entries(request)
        except SkerryError as error:
            response.status = error.status if isinstance(error, ApiError) else 400
            response.content_type, response.text = falcon.MEDIA_TEXT, str(error)
            return
        page_request = PageRequest(api, path, entries, request.method == "POST", secret)
        answer = partial(self._answer, page_request, jar, response)
        if path == "/sign-in":
            await asyncio.wrap_future(self._sign_ins.submit(answer))
        else:  # A page may wait for a driver, as a server's does for its console log.
            await self._pages.call("pages", await api.project_id(), answer)

    def _answer(self, page_request: PageRequest, jar: "_Cookies", response: Response) -> None:
        try:
            self._deliver(page_request, _route(page_request), jar, response)
        except ApiError as refusal:
            self._deliver(page_request, _after_refusal(page_request, refusal), jar, response)
        except Exception:
            log.exception("The dashboard failed at %r", page_request.path)
            failure = ApiError(500, "The dashboard failed unexpectedly. Skerry's log has details.")
            self._deliver(page_request, _after_refusal(page_request, failure), jar, response)

    def _deliver(
        self,
        page_request: PageRequest,
        answer: Page | Redirect,
        jar: "_Cookies",
        response: Response,
    ) -> None:
        if isinstance(answer, Redirect):
            if answer.session is not None:
                jar.set("session", answer.session)
            if answer.notice:
                jar.set("notice", answer.notice)
            response.status, response.location = 303, self._base + answer.path
            return
        around = {"base": self._base, "theme": jar.get("theme"), "notice": jar.take("notice")}
        around["csrf"] = sessions.csrf_token(page_request.secret)
        response.text = rendering.render(page_request.api, answer, around)
        response.status, response.content_type = answer.status, falcon.MEDIA_HTML


class _Headers:
    async def process_request(self, req: Request, resp: Response) -> None:
        is_static = req.path.startswith(f"{ROOT}/static/")  # Kept, but checked, for upgrades.
        resp.set_headers(_HEADERS | {"Cache-Control": "no-cache" if is_static else "no-store"})


class _Cookies:
    """Browsers share cookies between the ports of a host, so the names hold the port."""

    def __init__(self, request: Request, response: Response, path: str, *, is_secure: bool) -> None:
        self._request, self._response, self._path = request, response, path
        self._is_secure = is_secure or request.scheme == "https"
        self._suffix = re.sub(r"\D", "", request.netloc.rpartition("]")[2].partition(":")[2])

    def get(self, name: str) -> str:
        value = unquote(self._request.cookies.get(self._key(name), ""))
        return value if name == "notice" or (value.isascii() and value.isalnum()) else ""

    def set(self, name: str, value: str) -> str:
        self._response.set_cookie(
            self._key(name),
            quote(value),
            max_age=None if value else -1,
            path=self._path,
            secure=self._is_secure,
            http_only=True,
            same_site="Lax",
        )
        return value

    def take(self, name: str) -> str:
        """Read a cookie once. A page that only refreshes itself leaves it for the next."""
        if self._request.get_header("X-Refresh") or not (value := self.get(name)):
            return ""
        self.set(name, "")
        return value

    def _key(self, name: str) -> str:
        return f"skerry_{name}" + ("" if name == "theme" else self._suffix)


async def _entries(request: Request) -> Entries:
    if request.method not in ("GET", "HEAD", "POST"):
        raise ApiError(405, "The dashboard takes GET and POST.")
    is_post = request.method == "POST"
    text = (await read_body(request)).decode(errors="replace") if is_post else request.query_string
    with suppress(ValueError):
        return parse_qs(text, keep_blank_values=True, max_num_fields=2000)
    raise ApiError(413, "The form has too many fields.")


def _route(page_request: PageRequest) -> Page | Redirect:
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


def _after_refusal(page_request: PageRequest, refusal: ApiError) -> Page | Redirect:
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
