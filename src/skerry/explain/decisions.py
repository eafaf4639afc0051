"""Running the scheduler, and storing its verdict on every candidate."""

import math
from collections.abc import Collection, Sequence
from datetime import datetime

import msgspec
import sqlalchemy as sa
from msgspec import Struct

from skerry.core.database import Transaction
from skerry.core.fields import Json
from skerry.core.table import Record, Table
from skerry.placement import scheduler
from skerry.placement.enabled_filters import DEFAULT, Policy
from skerry.placement.scheduler import Candidate, Demand, Term, Verdict

MAX_CANDIDATES = 100  # The most that one decision stores. The best come first, so they are kept.
MAX_SHOWN = 10  # The most decisions that are shown for one resource.
MAX_KEPT = 50_000  # The most decisions that are stored in all.
_LONGEST_TEXT = 400


class StoredVerdict(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The scheduler's verdict on one candidate, as it is stored and shown."""

    name: str
    zone: str
    removed_by: str | None = None
    reason: str | None = None
    detail: str | None = None
    weights: dict[str, float] = {}
    score: float | None = None
    won_by: Term | None = None


class Decision(Record, frozen=True, kw_only=True):
    resource_id: str
    wanted: dict[str, int]  # By unit.
    rulings: list[Json]


DECISIONS = Table("decisions", Decision, "decision", indexes=["resource_id", "created_at"])


def choose(
    tx: Transaction,
    resource_id: str,
    candidates: Sequence[Candidate],
    demand: Demand,
    prefer: str | None = None,
    policy: Policy = DEFAULT,
    because: str = "is preferred for this request",
) -> Candidate:
    """Return the best candidate, and store the decision in the caller's transaction.

    `because` says what is so of the candidate that is preferred.
    """
    verdicts = scheduler.evaluate(candidates, demand, prefer, policy, MAX_CANDIDATES)
    rulings = msgspec.to_builtins(
        [_ruling(each, prefer, because) for each in verdicts[:MAX_CANDIDATES]]
    )
    if term := scheduler.deciding_term(verdicts, demand, prefer):
        rulings[0]["won_by"] = term
    decision = Decision(resource_id=resource_id, wanted=dict(demand.amounts), rulings=rulings)
    DECISIONS.insert(tx, decision)
    return scheduler.best(verdicts, demand)


def about(tx: Transaction, resource_ids: Collection[str]) -> list[Decision]:
    """Return the latest decisions, oldest first."""
    newest = DECISIONS.select(DECISIONS.c.resource_id.in_(resource_ids))
    newest = newest.order_by(DECISIONS.c.created_at.desc()).limit(MAX_SHOWN)
    return DECISIONS.query(tx, newest)[::-1]


def made_in(tx: Transaction) -> list[Decision]:
    return DECISIONS.all(tx, DECISIONS.c.created_at >= tx.now)[-MAX_SHOWN:]


def prune(tx: Transaction, before: datetime, keep: int = MAX_KEPT) -> None:
    made = DECISIONS.c.created_at
    first_too_many = sa.select(made).order_by(made.desc()).offset(keep).limit(1).scalar_subquery()
    tx.execute(sa.delete(DECISIONS.sql).where((made < before) | (made <= first_too_many)))


def _ruling(verdict: Verdict, prefer: str | None, because: str) -> StoredVerdict:
    candidate, objection = verdict.candidate, verdict.objection
    if objection:
        reason, detail = (text[:_LONGEST_TEXT] for text in objection)
        figures: Json = {"removed_by": verdict.removed_by, "reason": reason, "detail": detail}
    else:
        weights = {name: round(w, 2) for name, w in verdict.weights.items() if math.isfinite(w)}
        figures = {"weights": weights, "score": round(verdict.score, 3)}
        if candidate.name == prefer:
            figures["reason"] = f"{because}, which counts before its score"
    return StoredVerdict(name=candidate.name, zone=candidate.zone, **figures)
