"""The outcome of a step as plain JSON, since DBOS would replay an exception as another class."""

import asyncio
import logging
from collections.abc import Callable

from skerry.core import waiting
from skerry.core.database import is_outage
from skerry.core.errors import SkerryError
from skerry.core.fairness import Slot
from skerry.core.fields import Json
from skerry.core.operations import StepFailed, Superseded

log = logging.getLogger(__name__)

_RETRY_SECONDS = (0.2, 2)


async def of(operation: str, step: str, slot: Slot, work: Callable[[], object]) -> Json:
    """Run a step to its end. While the database is away it retries, as no failure can be stored."""
    pause, longest = _RETRY_SECONDS
    while True:
        try:
            return {"result": await waiting.run(slot, work, slot.pool.settings.wait_timeout)}
        except Superseded:
            return {"superseded": True}
        except SkerryError as error:
            return {"failure": str(error)}
        except OSError as error:
            log.warning("Step %s of %s failed: %s", step, operation, error)
            return {"failure": f"A system call failed: {error.strerror or error}."}
        except Exception as error:
            if not is_outage(error):
                log.exception("Step %s of %s failed", step, operation)
                return {"failure": f"Step {step} failed unexpectedly. Skerry's log has details."}
            if pause == _RETRY_SECONDS[0]:
                cause = getattr(error, "orig", error)
                log.warning("Step %s of %s waits for the database: %s", step, operation, cause)
        slot.release()
        await asyncio.sleep(pause)
        pause = min(2 * pause, longest)


def result(outcome: Json) -> object:
    """Return what the step returned, or raise what ended it."""
    if "superseded" in outcome:
        raise Superseded
    if "failure" in outcome:
        raise StepFailed(outcome["failure"])
    return outcome["result"]
