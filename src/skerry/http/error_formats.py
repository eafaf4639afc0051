"""The HTTP status of each kind of error, and the form of the error body in each service."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from http import HTTPStatus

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


def keystone_error(status: int, message: str) -> Json:
    return {"error": {"code": status, "title": HTTPStatus(status).phrase, "message": message}}


def glance_error(status: int, message: str) -> Json:
    phrase = HTTPStatus(status).phrase
    return {"code": f"{status} {phrase}", "title": phrase, "message": message}


def neutron_error(status: int, message: str) -> Json:
    kind = "HTTP" + HTTPStatus(status).phrase.replace(" ", "")
    return {"NeutronError": {"type": kind, "message": message, "detail": ""}}


def nova_error(status: int, message: str) -> Json:
    """Return Nova's error body, which Cinder and Manila use too."""
    return {_FAULT_NAMES.get(status, "computeFault"): {"code": status, "message": message}}


def message_in(body: Json) -> str:
    """Return the message from an error body in any of these forms."""
    return str(body.get("message") or next(iter(body.values()))["message"])


@dataclass(frozen=True)
class ErrorFormat:
    body: Callable[[int, str], Json]
    # Only those that differ from the usual ones.
    statuses: Mapping[type[SkerryError], int] = field(default_factory=dict)

    def render(self, error: SkerryError) -> tuple[int, Json]:
        status = self.statuses.get(type(error)) or _STATUSES.get(type(error), 500)
        # In OpenStack it is Keystone's middleware that answers 401, for every service.
        body = keystone_error if status == 401 else self.body
        message = str(error)
        if len(message) > _LONGEST_MESSAGE:  # It quotes something huge from the request.
            message = f"{message[: _LONGEST_MESSAGE // 2]}...{message[-_LONGEST_MESSAGE // 2 :]}"
        return status, body(status, message)
