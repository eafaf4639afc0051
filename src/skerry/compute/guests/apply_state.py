"""Making a server's guests match the state that an operation ends in."""

from skerry.compute.drivers.protocol import Power
from skerry.compute.guests import nvram
from skerry.compute.guests.delete import delete_guests
from skerry.compute.guests.lookup import guests_of
from skerry.compute.guests.power import (
    pause_or_suspend_guest,
    power_off_guests,
    power_off_other_guests,
    power_on_guest,
)
from skerry.compute.service import ServerJob
from skerry.compute.tables import MAIN, PREVIOUS, RESCUE, Guest

ROLES_BY_STATE = {"rescued": (MAIN, RESCUE), "resized": (MAIN, PREVIOUS), "shelved_offloaded": ()}


def apply_state(job: ServerJob, state: str, *, runs: bool) -> str:
    """Power the right guest on or off, and delete the guests that this state does not keep.

    Return the state that was reached. It is "stopped" if a guest died before it could be paused or
    suspended.
    """
    service, roles = job.service, ROLES_BY_STATE.get(state, (MAIN,))
    with job.read() as (tx, _):
        found = guests_of(tx, job.id)
    role = RESCUE if state == "rescued" else MAIN
    kept = next((guest for guest in found if guest.role == role and roles), None)
    power_off_other_guests(service, found, kept)
    if kept and runs:
        power_on_guest(service, kept)
    elif kept and state in ("paused", "suspended"):
        if not pause_or_suspend_guest(service, kept, Power(state)):
            power_off_guests(service, job.id)
            state = "stopped"
    else:
        power_off_guests(service, job.id)
    if state == "shelved_offloaded":
        _save_nvram(job, found)
    delete_guests(job, [guest for guest in found if guest.role not in roles])
    return state


def _save_nvram(job: ServerJob, found: list[Guest]) -> None:
    for main in (guest for guest in found if guest.role == MAIN):
        if files := nvram.read(job.service, job.id, main):
            with job.write() as (tx, _):
                nvram.save(tx, job.id, files)
