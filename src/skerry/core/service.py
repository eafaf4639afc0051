"""The collaborators that every service with operations is given."""

from dataclasses import dataclass

from skerry.core.database import Database
from skerry.core.engine import Engine


@dataclass(frozen=True)
class Service:
    db: Database
    engine: Engine
