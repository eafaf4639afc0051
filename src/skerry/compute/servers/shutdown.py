"""Shutting a guest down for a stop, a reboot or any other verb that powers it off.

A SOFT shutdown gives the guest time to halt, and then cuts its power. A HARD one, which a request
asks for with `shutdown_type`, cuts the power at once.
"""

import logging
from collections.abc import Callable
from datetime import timedelta
from typing import Annotated

from msgspec import Meta, Struct

from skerry.compute.drivers.protocol import Power
from skerry.compute.guests.lookup import guests_of, possibly_running
from skerry.compute.guests.power import power_off_guests
from skerry.compute.instance_actions.shutdowns import end_shutdown
from skerry.compute.servers.steps import current_action
from skerry.compute.service import ComputeService, ServerJob
from skerry.compute.settings import MAX_SHUTDOWN_SECONDS
from skerry.compute.tables import SHUTDOWNS, Action, Guest, Shutdown
from skerry.core.database import Transaction
from skerry.core.errors import Invalid
from skerry.core.operations import Superseded, step, stored_as, waiting_step
from skerry.core.table import new_id

log = logging.getLogger(__name__)

TIMEOUT_PROPERTY = "os_shutdown_timeout"

ShutdownType = Annotated[object, Meta(description="`SOFT` or `HARD`, in any letter case")]


class PowerOff(Struct, kw_only=True, forbid_unknown_fields=True):
    """The body of an action that powers a guest off.

    Unknown keys are refused, because ignoring a misspelt one would change the kind of shutdown.
    """

    shutdown_type: ShutdownType = "SOFT"


def wants_hard_shutdown(body: PowerOff | None) -> bool:
    return body is not None and is_hard(body.shutdown_type)


def is_hard(shutdown_type: object, field: str = "shutdown_type") -> bool:
    if not isinstance(shutdown_type, str) or shutdown_type.lower() not in ("soft", "hard"):
        raise Invalid(f"'{field}' must be SOFT or HARD, not {shutdown_type!r}.")
    return shutdown_type.lower() == "hard"


def shut_down(job: ServerJob) -> None:
    """Give the guest its time to shut down, and then cut its power."""
    request_shutdown(job)
    power_off(job)


@waiting_step
@stored_as("ask_guest")
def request_shutdown(job: ServerJob) -> None:
    shut_down_guest(job.service, job.id, current_action(job), job.record)


@step
def power_off(job: ServerJob) -> None:
    power_off_guests(job.service, job.current().id)


def shut_down_guest(
    service: ComputeService,
    server_id: str,
    action: Action | None,
    require_wanted: Callable[[Transaction], object] = lambda _: None,
) -> Shutdown | None:
    """Signal the guest until it halts or its time is up, and return the record of how that went.

    The caller cuts the power afterwards. There is no record if the guest was off already. A wait
    that a crash interrupted goes on to its original deadline.

    `action` is None for `skerry down`. `require_wanted` raises `Superseded` once a later request
    has taken the server over, which ends the wait.
    """
    if not (found := _powered_guest(service, server_id)):
        service.shutdown_signals.save(service.db)
        with service.db.write() as tx:
            require_wanted(tx)
            for lost in SHUTDOWNS.all(tx, server_id=server_id, outcome="waiting"):
                end_shutdown(tx, lost, "forced", "crashed")
        return None
    guest, power = found
    with service.db.write() as tx:
        require_wanted(tx)
        shutdown = _find_shutdown(tx, server_id, action) or _start_shutdown(
            service, tx, guest, action
        )
        left = (shutdown.deadline - tx.now).total_seconds()
    if shutdown.outcome != "waiting":
        return shutdown

    def count_signal() -> None:
        try:
            with service.db.read() as tx:
                require_wanted(tx)
        except Superseded:
            service.shutdown_signals.save(service.db)
            raise
        service.shutdown_signals.add(service.db, shutdown.id)

    if power is Power.RUNNING:
        hypervisor = service.hypervisor(guest.host)
        interval = service.settings.shutdown_retry_interval
        hypervisor.shut_down(guest.id, left, interval, count_signal)
        power = hypervisor.power(guest.id)
        power = Power.RUNNING if power is Power.PAUSED else power  # Paused only for a volume copy.
    service.shutdown_signals.save(service.db)
    with service.db.write() as tx:
        require_wanted(tx)
        return _record_outcome(tx, SHUTDOWNS.get(tx, shutdown.id), power)


def _shutdown_timeout(service: ComputeService, guest: Guest) -> float:
    """Return the seconds that the guest has: its image's `os_shutdown_timeout`, or the setting."""
    default = service.settings.shutdown_timeout
    if (text := guest.image_properties.get(TIMEOUT_PROPERTY)) is None:
        return default
    try:
        if 0 <= (seconds := float(text)) < float("inf"):
            return min(seconds, MAX_SHUTDOWN_SECONDS)
    except ValueError:
        pass
    log.warning(
        "The image of server %s has %s=%r, which is no number of seconds. Using %g instead.",
        *(guest.server_id, TIMEOUT_PROPERTY, text, default),
    )
    return default


def _powered_guest(service: ComputeService, server_id: str) -> tuple[Guest, Power] | None:
    with service.engine.locks.hold(server_id):  # This waits out a pause for a volume copy.
        with service.db.read() as tx:
            found = possibly_running(service, guests_of(tx, server_id))
        powers = ((guest, service.hypervisor(guest.host).power(guest.id)) for guest in found)
        return next((each for each in powers if each[1] is not Power.OFF), None)


def _find_shutdown(tx: Transaction, server_id: str, action: Action | None) -> Shutdown | None:
    if action:
        return SHUTDOWNS.find(tx, action.id)
    return SHUTDOWNS.first(tx, server_id=server_id, outcome="waiting")


def _start_shutdown(
    service: ComputeService, tx: Transaction, guest: Guest, action: Action | None
) -> Shutdown:
    for earlier in SHUTDOWNS.all(tx, server_id=guest.server_id, outcome="waiting"):
        end_shutdown(tx, earlier, "cancelled", None)  # `skerry down` was interrupted.
    hard = bool(action and action.hard)
    shutdown = Shutdown(
        id=action.id if action else new_id(),
        server_id=guest.server_id,
        action=action.name if action else "down",
        request_id=action.request_id if action else None,
        hard=hard,
        started_at=tx.now,
        deadline=tx.now + timedelta(seconds=0 if hard else _shutdown_timeout(service, guest)),
    )
    return SHUTDOWNS.insert(tx, shutdown)


def _record_outcome(tx: Transaction, shutdown: Shutdown, power: Power) -> Shutdown:
    if power is Power.HALTED:
        return end_shutdown(tx, shutdown, "clean", None)
    reasons = {
        Power.RUNNING: "hard" if shutdown.hard else "timeout",
        Power.PAUSED: "paused",
        Power.SUSPENDED: "suspended",
    }
    return end_shutdown(tx, shutdown, "forced", reasons.get(power, "crashed"))
