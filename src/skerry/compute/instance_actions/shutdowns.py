"""Recording how a shutdown ended, and putting that into words."""

from skerry.compute.tables import SERVERS, SHUTDOWNS, Shutdown
from skerry.core import events
from skerry.core.database import Transaction

_WHY_FORCED = {
    "timeout": "it did not shut down in time",
    "hard": "a hard shutdown was asked for",
    "paused": "it was paused, and could not hear the signal",
    "suspended": "it was suspended, and could not hear the signal",
    "interrupted": "a later request cut the wait short",
    "crashed": "it crashed, or went down with its machine",
}


def end_shutdown(tx: Transaction, shutdown: Shutdown, outcome: str, reason: str | None) -> Shutdown:
    ending = f"{outcome}.{reason}" if outcome == "forced" else outcome
    events.emit(tx, f"server.shutdown.{ending}", SERVERS.get(tx, shutdown.server_id))
    return SHUTDOWNS.update(tx, shutdown, outcome=outcome, reason=reason, finished_at=tx.now)


def describe_shutdown(shutdown: Shutdown) -> str | None:
    if shutdown.outcome == "forced":
        return f"The guest was forced off: {why_forced(shutdown)}."
    return "The guest shut down cleanly." if shutdown.outcome == "clean" else None


def why_forced(shutdown: Shutdown) -> str:
    assert shutdown.reason
    return _WHY_FORCED[shutdown.reason]
