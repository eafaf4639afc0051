"""Signing in and out. A session is a Keystone token in a cookie, so Skerry keeps nothing more."""

import hmac
from contextlib import suppress

from skerry.core.fields import Json
from skerry.dashboard.api_client import TOKENS, ApiClient, ApiError


def csrf_token(secret: str) -> str:
    """Derive the forms' token from a cookie, which cannot be worked out from the token."""
    return hmac.new(secret.encode(), b"csrf", "sha256").hexdigest()


def require_csrf(secret: str, given: str) -> None:
    if not (secret and hmac.compare_digest(csrf_token(secret).encode(), given.encode())):
        raise ApiError(403, "This form is from another session. Reload the page, and try again.")


def sign_in(api: ApiClient, name: str, password: str, domain: str) -> str:
    """Return a token for the user's default project, or for the first that is open to them."""
    user = {"name": name, "password": password, "domain": {"name": domain}}
    api.token, described = _issue(api, {"identity": _by("password", {"user": user})})
    if "project" in described:
        return api.token
    if not api.projects:
        sign_out(api)
        raise ApiError(403, "You have no role on any project. Ask an administrator for one.")
    return switch(api, api.projects[0]["id"])


def switch(api: ApiClient, project_id: str) -> str:
    """Exchange the token for one on another project."""
    scope = {"project": {"id": project_id}}
    token, _ = _issue(api, {"identity": _by("token", {"id": api.token}), "scope": scope})
    sign_out(api)
    return token


def sign_out(api: ApiClient) -> None:
    with suppress(ApiError):  # It has expired.
        api.request("DELETE", TOKENS, headers={"X-Subject-Token": api.token})


def _by(method: str, proof: Json) -> Json:
    return {"methods": [method], method: proof}


def _issue(api: ApiClient, auth: Json) -> tuple[str, Json]:
    reply = api.request("POST", f"{TOKENS}?nocatalog", json={"auth": auth})
    return reply.headers["X-Subject-Token"], reply.json()["token"]
