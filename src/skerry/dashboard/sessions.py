"""Signing in and out. A session is a Keystone token in a cookie, so Skerry keeps nothing more."""

import hmac
from contextlib import suppress
from typing import NamedTuple

from skerry.core.fields import Json
from skerry.dashboard.api_client import TOKENS, ApiClient, ApiError


class Session(NamedTuple):
    token: str
    has_lost_project: bool = False  # The user's last project is no longer open to them.


def scope_of(api: ApiClient) -> str:
    """Name the session's user and project, so that a page can tell when either has changed."""
    return f"{api.caller.user_id}.{api.caller.project_id}"


def csrf_token(secret: str) -> str:
    """Derive the forms' token from a cookie, which cannot be worked out from the token."""
    return hmac.new(secret.encode(), b"csrf", "sha256").hexdigest()


def require_csrf(secret: str, given: str) -> None:
    if not _is_from(secret, given):
        raise ApiError(403, "This form is from another session. Reload the page, and try again.")


def require_own_form(api: ApiClient, given: str) -> None:
    """Refuse a form that was drawn for another session, which may be another tab's doing."""
    if not _is_from(api.token, given):
        user, project = api.identity["user"]["name"], api.identity["project"]["name"]
        raise ApiError(
            403,
            "Nothing was done, because that page is from an earlier session. "
            f"This browser is now signed in as {user}, in project {project}.",
        )


def sign_in(api: ApiClient, name: str, password: str, domain: str, last_scope: str) -> Session:
    """Replace the session. It is for the user's last project, else their default or first one."""
    earlier, user = api.token, {"name": name, "password": password, "domain": {"name": domain}}
    api.token, described = _issue(api, {"identity": _by("password", {"user": user})})
    if not (open_ids := [each["id"] for each in api.projects]):
        sign_out(api)
        raise ApiError(403, "You have no role on any project. Ask an administrator for one.")
    last_user, _, last = last_scope.partition(".")
    is_back, default = last_user == described["user"]["id"], described.get("project", {}).get("id")
    wanted = last if is_back and last in open_ids else default or open_ids[0]
    token = api.token if wanted == default else switch(api, wanted)
    _revoke(api, earlier)
    return Session(token, has_lost_project=is_back and wanted != last)


def switch(api: ApiClient, project_id: str) -> str:
    """Exchange the token for one on another project."""
    if project_id not in (each["id"] for each in api.projects):
        raise ApiError(403, "You have no role on that project, or it is disabled.")
    scope = {"project": {"id": project_id}}
    token, _ = _issue(api, {"identity": _by("token", {"id": api.token}), "scope": scope})
    sign_out(api)
    return token


def sign_out(api: ApiClient) -> None:
    _revoke(api, api.token)


def _revoke(api: ApiClient, token: str) -> None:
    with suppress(ApiError):  # It has expired, or there is none.
        api.request("DELETE", TOKENS, headers={"X-Auth-Token": token, "X-Subject-Token": token})


def _is_from(secret: str, given: str) -> bool:
    return bool(secret) and hmac.compare_digest(csrf_token(secret).encode(), given.encode())


def _by(method: str, proof: Json) -> Json:
    return {"methods": [method], method: proof}


def _issue(api: ApiClient, auth: Json) -> tuple[str, Json]:
    reply = api.request("POST", f"{TOKENS}?nocatalog", json={"auth": auth})
    return reply.headers["X-Subject-Token"], reply.json()["token"]
