"""The HTTP status of each kind of error, and the form of the error body in each service."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import NamedTuple

from skerry.core import errors
from skerry.core.errors import SkerryError
from skerry.core.fields import Json

_STATUSES: Mapping[type[SkerryError], int] = {
    errors.Invalid: 400,
    errors.NoValidHost: 400,
    errors.Unauthenticated: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.MethodNotAllowed: 405,
    errors.UnsupportedVersion: 406,
    errors.Conflict: 409,
    errors.WrongStatus: 409,
    errors.PreconditionFailed: 412,
    errors.OverQuota: 413,
    errors.TooLarge: 413,
    errors.UnsupportedMedia: 415,
    errors.Unprocessable: 422,
    errors.Throttled: 429,
    errors.Unavailable: 503,
}
_LONGEST_MESSAGE = 4000
_FAULT_NAMES = {
    400: "badRequest",
    403: "forbidden",
    404: "itemNotFound",
    405: "badMethod",
    409: "conflictingRequest",
    413: "overLimit",
    415: "badMediaType",
    503: "serviceUnavailable",
}


class Failure(NamedTuple):
    status: int
    message: str
    name: str | None  # That of OpenStack's exception.

    @property
    def title(self) -> str:
        return HTTPStatus(self.status).phrase


def keystone_error(failure: Failure) -> Json:
    return {"error": {"code": failure.status, "title": failure.title, "message": failure.message}}


def glance_error(failure: Failure) -> Json:
    code = f"{failure.status} {failure.title}"
    return {"code": code, "title": failure.title, "message": failure.message}


def neutron_error(failure: Failure) -> Json:
    kind = failure.name or "HTTP" + failure.title.replace(" ", "")
    return {"NeutronError": {"type": kind, "message": failure.message, "detail": ""}}


def nova_error(failure: Failure) -> Json:
    """Return Nova's error body, which Cinder and Manila use too."""
    key = _FAULT_NAMES.get(failure.status, "computeFault")
    return {key: {"code": failure.status, "message": failure.message}}


def message_in(body: Json) -> str:
    """Return the message from an error body in any of these forms."""
    return str(body.get("message") or next(iter(body.values()))["message"])


@dataclass(frozen=True)
class ErrorFormat:
    body: Callable[[Failure], Json]
    # Only those that differ from the usual ones.
    statuses: Mapping[type[SkerryError], int] = field(default_factory=dict)
    # For errors that have no name of their own.
    names: Mapping[type[SkerryError], str] = field(default_factory=dict)

    def render(self, error: SkerryError) -> tuple[int, Json]:
        status = self.statuses.get(type(error)) or _STATUSES.get(type(error), 500)
        # In OpenStack it is Keystone's middleware that answers 401, for every service.
        body = keystone_error if status == 401 else self.body
        message = str(error)
        if len(message) > _LONGEST_MESSAGE:  # It quotes something huge from the request.
            message = f"{message[: _LONGEST_MESSAGE // 2]}...{message[-_LONGEST_MESSAGE // 2 :]}"
        return status, body(Failure(status, message, error.name or self.names.get(type(error))))
