"""Log lines, each marked with the request that caused it, and with no secret in them."""

import logging
import re
from collections.abc import Iterable
from contextvars import ContextVar
from datetime import UTC, datetime

import msgspec

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

_TEXT = "%(asctime)s %(levelname)-7s [%(request_id)s] %(message)s"
# Skerry logs no body and no header. These are for what a library's error or a URL may quote.
_SECRETS = re.compile(
    r"""(?ix)
    ( (?: password | adminpass | secret | token ) ["']? \s* = \s*
    | (?: password | adminpass | secret | token ) ["'] \s* : \s*
    | x-(?: auth | subject )-token : \s*
    | \b bearer \s+
    ) (?: "[^"]*" | '[^']*' | [^\s,;&)]+ )
    | ( :// [^/\s:@]* : ) [^\s@]{1,256} (?=@)  # Bounded, since anyone can put a path here.
    | \b [0-9a-f]{64} \b  # One of Skerry's tokens.
    """
)


class Formatter(logging.Formatter):
    def __init__(self, style: str, secrets: Iterable[str | None] = ()) -> None:
        """`style` is "text" or "json". `secrets` are the ones that the configuration holds."""
        super().__init__(_TEXT)
        self._as_json = style == "json"
        self._secrets = [secret for secret in secrets if secret]

    def format(self, record: logging.LogRecord) -> str:
        if not self._as_json:
            record.request_id = request_id.get() or "-"
            return self._masked(super().format(record))
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "logger": record.name,
            "request_id": request_id.get(),
            "message": self._masked(record.getMessage()),
        }
        if record.exc_info:
            line["exception"] = self._masked(self.formatException(record.exc_info))
        return msgspec.json.encode(line).decode()

    def _masked(self, text: str) -> str:
        text = text.encode(errors="backslashreplace").decode()  # JSON has no lone surrogate.
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return _SECRETS.sub(r"\1\2***", text)


def configure(level: str, style: str = "text", secrets: Iterable[str | None] = ()) -> None:
    """Send Skerry's lines from `level` up, and its libraries' warnings, to standard error."""
    handler = logging.StreamHandler()
    handler.setFormatter(Formatter(style, secrets))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("skerry").setLevel(level.upper())
