"""Log lines, each marked with the request that caused it."""

import logging
from contextvars import ContextVar

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)


def _add_request_id(record: logging.LogRecord) -> bool:
    record.request_id = request_id.get() or "-"
    return True


def configure(level: str) -> None:
    """Send Skerry's lines from `level` up, and its libraries' warnings, to standard error."""
    handler = logging.StreamHandler()
    handler.addFilter(_add_request_id)
    logging.basicConfig(
        format="%(asctime)s %(levelname)-7s [%(request_id)s] %(message)s",
        handlers=[handler],
        level=logging.WARNING,
        force=True,
    )
    logging.getLogger("skerry").setLevel(level.upper())
