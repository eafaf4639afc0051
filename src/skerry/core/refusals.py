"""Refusals that come after a request was accepted. They leave the resource as it was."""

import logging
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from skerry.core.database import Transaction
from skerry.core.errors import Conflict, Forbidden, Invalid, Refusal, WrongStatus
from skerry.core.lifecycle import Resource
from skerry.core.operations import Job, Superseded

log = logging.getLogger(__name__)

R = TypeVar("R", bound=Resource)
T = TypeVar("T")

_REFUSALS = (Refusal, Conflict, Forbidden, Invalid, WrongStatus)


def refusable(
    action: Callable[[Job[Any, R]], T],
    job: Job[Any, R],
    release: Callable[[Transaction, R], object] = lambda *_: None,
) -> T:
    """Call a step that makes all its checks before it changes anything.

    If a check or the driver says no, the operation ends there without its undo. The resource gets
    its prior status back with a user message, and `release` gives up what the request had claimed.
    """

    def run_step(name: str, work: Callable[[], object], *, exclusive: bool) -> object:
        def heeding_refusal() -> object:
            try:
                return work()
            except _REFUSALS as refusal:
                with job.write() as (tx, record):
                    if record.prior_status is None:
                        raise
                    release(tx, job.lifecycle.refuse(tx, record, str(refusal)))
                log.info("%s was refused: %s", job.operation_id, refusal)
                raise Superseded from None

        return job.run_step(name, heeding_refusal, exclusive=exclusive)

    return action(replace(job, run_step=run_step))
