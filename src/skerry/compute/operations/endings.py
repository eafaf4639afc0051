"""How an operation ends: by making the server's guests agree with the state that it is to have.

Powering on and recording the state are one step, so no reboot of the machine can come between.
"""

from collections.abc import Callable

from skerry.compute import guests, nvram, switchboard
from skerry.compute.drivers.protocol import FILES, Power
from skerry.compute.lifecycle import LIFECYCLE
from skerry.compute.operations.steps import ServerJob, await_volumes, make_files
from skerry.compute.tables import GUESTS, MAIN, PREVIOUS, RESCUE, SERVERS, STALE, Guest, Server
from skerry.core.database import Transaction
from skerry.core.dependents import Change
from skerry.core.errors import Invalid
from skerry.core.inventory import Item
from skerry.core.operations import step

_KEPT_ROLES = {"rescued": (MAIN, RESCUE), "resized": (MAIN, PREVIOUS), "shelved_offloaded": ()}

AtCommit = Callable[[ServerJob, Transaction, Server], Server]


@step
def finish(job: ServerJob, state: str | None = None, at_commit: AtCommit | None = None) -> None:
    """End in this state, by default the one that the server began in."""
    server = job.current()
    state = state or server.interrupted_state
    runs = state in ("active", "rescued") or (state == "resized" and server.runs)
    if server.status != "building":
        _complete_build(job)
    reached = bring_to(job, state, runs=runs)
    with job.write() as (tx, server):
        if not server.launched_at:
            server = SERVERS.update(tx, guests.end_build(tx, server), launched_at=tx.now)
        server = at_commit(job, tx, server) if at_commit else server
        LIFECYCLE.settle(tx, server, reached, runs=runs)


@step
def put_back(job: ServerJob) -> None:
    """Undo any operation, as far as the guests that it has not yet discarded allow."""
    with job.read() as (tx, server):
        main = guests.find(tx, job.id, MAIN)
        earlier = GUESTS.first(tx, GUESTS.c.role != STALE, id=server.interrupted_guest_id)
    if main and earlier and job.service.node_of(main) != job.service.node_of(earlier):
        switchboard.power_off(job.service, job.id)  # Or the server could run on both nodes.
    with job.write() as (tx, server):
        if earlier:
            server = guests.promote(job.service, tx, server, earlier)
        roles = {guest.role for guest in guests.of(tx, job.id)}
    state = server.interrupted_state
    if state == "error":  # It stays so, with no guest running in the place of its own.
        with job.read() as (tx, _):
            found, main = guests.of(tx, job.id), guests.find(tx, job.id, MAIN)
        switchboard.power_off_others(job.service, found, main)
        discard(job, [guest for guest in found if guest.role not in (MAIN, PREVIOUS)])
        return
    if not roles.issuperset(_KEPT_ROLES.get(state, [MAIN])):
        state = ("active" if server.runs else "stopped") if MAIN in roles else "shelved_offloaded"
    runs = server.runs and state != "shelved_offloaded"
    reached = bring_to(job, state, runs=runs)
    with job.write() as (tx, server):
        SERVERS.update(tx, server, recovered_state=reached, runs=runs)


def bring_to(job: ServerJob, state: str, *, runs: bool) -> str:
    """Return the state that was reached: a guest that has died cannot be paused or suspended."""
    service, roles = job.service, _KEPT_ROLES.get(state, (MAIN,))
    with job.read() as (tx, _):
        found = guests.of(tx, job.id)
    role = RESCUE if state == "rescued" else MAIN
    chosen = next((guest for guest in found if guest.role == role and roles), None)
    switchboard.power_off_others(service, found, chosen)
    if chosen and runs:
        switchboard.power_on(service, chosen)
    elif chosen and state in ("paused", "suspended"):
        if not switchboard.freeze(service, chosen, Power(state)):
            switchboard.power_off(service, job.id)
            state = "stopped"
    else:
        switchboard.power_off(service, job.id)
    if state == "shelved_offloaded":
        _keep_nvram(job, found)
    discard(job, [guest for guest in found if guest.role not in roles])
    return state


def _complete_build(job: ServerJob) -> None:
    """Do what a create had left to do if it was reset. A revert may return to that guest."""
    await_volumes(job)
    with job.read() as (tx, _):
        main = guests.find(tx, job.id, MAIN)
    if main and main.admin_password is not None:  # `make_files` clears it at its end.
        try:
            make_files(job, MAIN)
        except Invalid:  # Its image has gone, which does not matter if the reset came that late.
            if Item(main.id, FILES) not in job.service.hypervisor(main.host).inventory():
                raise


def _keep_nvram(job: ServerJob, found: list[Guest]) -> None:
    for main in (guest for guest in found if guest.role == MAIN):
        if files := nvram.read(job.service, job.id, main):
            with job.write() as (tx, _):
                nvram.keep(tx, job.id, files)


def discard(job: ServerJob, doomed: list[Guest]) -> None:
    """They are marked first, so that nothing goes back to a guest that is half gone."""
    if not doomed:
        return
    with job.write() as (tx, server):
        for guest in doomed:
            stored = GUESTS.get(tx, guest.id)
            job.service.dependents.require_none(tx, stored, Change.DELETE)
            GUESTS.update(tx, stored, role=STALE)
        if not guests.find(tx, job.id, MAIN):
            SERVERS.update(tx, server, host=None, zone=server.asked_zone)
    # A node that is down discards its own when it returns.
    doomed = [each for each in doomed if not job.service.cluster.is_down(job.service.node_of(each))]
    for guest in doomed:
        job.service.hypervisor(guest.host).destroy(guest.id)
    with job.write() as (tx, server):
        GUESTS.delete_all(tx, GUESTS.c.id.in_([guest.id for guest in doomed]))
        guests.hold_quota(tx, server)
