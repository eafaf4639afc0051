"""The dashboard over HTTP: it reads a request, has it routed, and writes the reply."""

import asyncio
import logging
import re
import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

import falcon.asgi
from falcon.asgi import Request, Response

from skerry.core.errors import SkerryError
from skerry.core.fairness import FairPool, WorkSettings
from skerry.dashboard import rendering, routing, session_pages, sessions
from skerry.dashboard.api_client import ApiClient, ApiError
from skerry.dashboard.cookies import Cookies
from skerry.dashboard.forms import Entries
from skerry.dashboard.page_request import PageRequest
from skerry.dashboard.pages.compute import consoles, images
from skerry.dashboard.paths import ROOT
from skerry.dashboard.views import Page, Redirect
from skerry.http.app import Application, Receive, read_body, with_timeouts

log = logging.getLogger(__name__)

_UPLOAD = re.compile(r"/images/([0-9a-f-]{36})/file")
_POLICY = (
    "default-src 'none'; script-src 'self'; img-src 'self'; connect-src 'self'; frame-src 'self'; "
    "form-action 'self'; base-uri 'none'; style-src 'self'"
)
_HEADERS = {"X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin"}


class Dashboard:
    def __init__(self, api: Application, public_url: str | None) -> None:
        self._api = api
        self._public = urlsplit(public_url or "")
        self._base = self._public.path + ROOT
        self._pages = FairPool("page", WorkSettings(threads_per_project=4, threads_per_backend=8))
        self._sign_ins = ThreadPoolExecutor(8, "sign-in")  # They wait when passwords are guessed.
        self._falcon = falcon.asgi.App(middleware=[_Headers()], sink_before_static_route=False)
        self._falcon.add_static_route(f"{ROOT}/static", Path(__file__).with_name("static"))
        self._falcon.add_static_route(f"{ROOT}/static/term.js", consoles.TERM_JS)
        self._falcon.add_sink(self._respond)

    async def __call__(self, scope: Any, receive: Receive, send: Any) -> None:
        await self._falcon(scope, with_timeouts(scope, receive), send)

    async def _respond(self, req: Request, resp: Response | None, **kwargs: Any) -> None:
        assert resp is not None
        request, response = req, resp  # Falcon's protocol fixes the parameters' names.
        jar = Cookies(request, response, self._base, is_secure=self._public.scheme == "https")
        peer = str((request.scope.get("client") or [""])[0])
        api = ApiClient(self._api, peer, f"{request.scheme}://{request.netloc}", jar.get("session"))
        path = request.path.removeprefix(ROOT).rstrip("/")
        visitor = jar.get("visitor") or jar.set("visitor", secrets.token_hex(16))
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
        query, is_post = request.query_string, request.method == "POST"
        page_request = PageRequest(api, path, query, entries, is_post, visitor, jar.get("scope"))
        answer = partial(self._answer, page_request, jar, response)
        if path == "/sign-in":
            await asyncio.wrap_future(self._sign_ins.submit(answer))
            return
        if project_id := await api.project_id():
            response.set_header("X-Scope", scope := sessions.scope_of(api))
            if scope != page_request.last_scope:
                jar.set("scope", scope)
        # A page may wait for a driver, as a server's does for its console log.
        await self._pages.call("pages", project_id, answer)

    def _answer(self, page_request: PageRequest, jar: Cookies, response: Response) -> None:
        try:
            self._deliver(page_request, routing.route(page_request), jar, response)
        except ApiError as refusal:
            self._deliver(
                page_request, session_pages.after_refusal(page_request, refusal), jar, response
            )
        except Exception:
            log.exception("The dashboard failed at %r", page_request.path)
            failure = ApiError(500, "The dashboard failed unexpectedly. Skerry's log has details.")
            self._deliver(
                page_request, session_pages.after_refusal(page_request, failure), jar, response
            )

    def _deliver(
        self,
        page_request: PageRequest,
        answer: Page | Redirect,
        jar: Cookies,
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
        around["csrf"] = sessions.csrf_token(page_request.api.token)
        around["visitor_csrf"] = sessions.csrf_token(page_request.visitor)
        around["scope"] = response.get_header("X-Scope") or ""
        response.text = rendering.render(page_request.api, answer, around)
        response.status, response.content_type = answer.status, falcon.MEDIA_HTML


class _Headers:
    async def process_request(self, req: Request, resp: Response) -> None:
        is_static = req.path.startswith(f"{ROOT}/static/")  # Kept, but checked, for upgrades.
        resp.set_headers(_HEADERS | {"Cache-Control": "no-cache" if is_static else "no-store"})
        if req.path == ROOT + consoles.TERMINAL:  # It is in a frame, and colours its text inline.
            policy = f"{_POLICY} 'unsafe-inline'; frame-ancestors 'self'"
        else:
            policy = f"{_POLICY}; frame-ancestors 'none'"
        resp.set_header("Content-Security-Policy", policy)


async def _entries(request: Request) -> Entries:
    if request.method not in ("GET", "HEAD", "POST"):
        raise ApiError(405, "The dashboard takes GET and POST.")
    is_post = request.method == "POST"
    text = (await read_body(request)).decode(errors="replace") if is_post else request.query_string
    with suppress(ValueError):
        return parse_qs(text, keep_blank_values=True, max_num_fields=2000)
    raise ApiError(413, "The form has too many fields.")
