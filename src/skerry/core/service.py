"""The base class of the services that have operations."""

from dataclasses import dataclass
from typing import Any, TypeVar

from skerry.core.database import Database
from skerry.core.dependents import Change, Dependents
from skerry.core.engine import Engine
from skerry.core.lifecycle import Resource
from skerry.core.operations import Job

R = TypeVar("R", bound=Resource)


@dataclass(frozen=True)
class Service:
    db: Database
    engine: Engine
    dependents: Dependents


def require_no_dependents(job: Job[Any, R], change: Change = Change.DELETE) -> R:
    """Return the row whose data a step is about to destroy, or fail if another row needs it."""
    service: Service = job.service
    with job.read() as (tx, record):
        service.dependents.require_none(tx, record, change)
        return record
