"""The steps that several operations on a server share."""

from collections.abc import Callable

from skerry.compute.drivers.protocol import FILES
from skerry.compute.guests.apply_state import ROLES_BY_STATE, apply_state
from skerry.compute.guests.delete import delete_guests
from skerry.compute.guests.files import create_guest_files
from skerry.compute.guests.lookup import find_guest, get_guest, guests_of
from skerry.compute.guests.power import power_off_guests, power_off_other_guests
from skerry.compute.guests.records import make_main_guest
from skerry.compute.servers.lifecycle import LIFECYCLE, end_build
from skerry.compute.service import ServerJob
from skerry.compute.tables import ACTIONS, GUESTS, MAIN, PREVIOUS, SERVERS, STALE, Action, Server
from skerry.core.database import Transaction
from skerry.core.errors import Invalid
from skerry.core.inventory import Item
from skerry.core.lifecycle import is_held
from skerry.core.operations import step, stored_as
from skerry.volume.tables import ATTACHMENTS, VOLUMES, Volume

# A function that adds changes to the transaction which ends an operation, and returns the server.
AtCommit = Callable[[ServerJob, Transaction, Server], Server]


def current_action(job: ServerJob) -> Action:
    with job.read() as (tx, server):
        assert server.action_id
        return ACTIONS.get(tx, server.action_id)


@step
@stored_as("prepare")
def prepare_guest(job: ServerJob, role: str, *, copying: bool = False) -> None:
    create_guest_files(job, role, copying=copying)


@step
@stored_as("switch")
def promote_guest(job: ServerJob, role: str) -> None:
    """Make the guest that has this role the main one."""
    with job.write() as (tx, server):
        main = find_guest(tx, job.id, MAIN)
        if (
            not main or main.id == server.interrupted_guest_id
        ):  # Otherwise this step has run already.
            make_main_guest(job.service, tx, server, get_guest(tx, job.id, role))


@step
def finish(job: ServerJob, state: str | None = None, at_commit: AtCommit | None = None) -> None:
    """End an operation in this state, by default the one that the server had before it.

    Powering the guest on and recording the state are one step, so that no reboot of the machine can
    come between them.
    """
    server = job.current()
    state = state or server.interrupted_state
    runs = state in ("active", "rescued") or (state == "resized" and server.runs)
    if server.status != "building":
        _complete_build(job)
    reached = apply_state(job, state, runs=runs)
    with job.write() as (tx, server):
        if not server.launched_at:
            server = SERVERS.update(tx, end_build(tx, server), launched_at=tx.now)
        server = at_commit(job, tx, server) if at_commit else server
        LIFECYCLE.settle(tx, server, reached, runs=runs)


@step
@stored_as("put_back")
def restore_prior_state(job: ServerJob) -> None:
    """Undo any operation: return to the earlier guest and state, if the guests still allow it."""
    with job.read() as (tx, server):
        main = find_guest(tx, job.id, MAIN)
        earlier = GUESTS.first(tx, GUESTS.c.role != STALE, id=server.interrupted_guest_id)
    if main and earlier and job.service.node_of(main) != job.service.node_of(earlier):
        power_off_guests(job.service, job.id)  # Otherwise the server could run on both nodes.
    with job.write() as (tx, server):
        if earlier:
            server = make_main_guest(job.service, tx, server, earlier)
        roles = {guest.role for guest in guests_of(tx, job.id)}
    state = server.interrupted_state
    if state == "error":  # It stays in error, and only its main guest may be left running.
        with job.read() as (tx, _):
            found, main = guests_of(tx, job.id), find_guest(tx, job.id, MAIN)
        power_off_other_guests(job.service, found, main)
        delete_guests(job, [guest for guest in found if guest.role not in (MAIN, PREVIOUS)])
        return
    if not roles.issuperset(ROLES_BY_STATE.get(state, [MAIN])):
        state = ("active" if server.runs else "stopped") if MAIN in roles else "shelved_offloaded"
    runs = server.runs and state != "shelved_offloaded"
    reached = apply_state(job, state, runs=runs)
    with job.write() as (tx, server):
        SERVERS.update(tx, server, recovered_state=reached, runs=runs)


def wait_for_volumes(job: ServerJob) -> None:
    """Wait for the operations that fill the server's volumes, even if the server was reset."""

    def being_made(tx: Transaction) -> Volume | None:
        new = [attachment["volume_id"] for attachment in job.record(tx).new_volumes]
        ids = [*new, *(each.volume_id for each in ATTACHMENTS.all(tx, server_id=job.id))]
        filling = {"creating", "downloading"}
        return VOLUMES.first(tx, is_held(VOLUMES), id=set(ids), status=filling) if ids else None

    job.wait_for(being_made)


def _complete_build(job: ServerJob) -> None:
    """Finish a build that `os-resetState` interrupted. A revert may return to that guest."""
    wait_for_volumes(job)
    with job.read() as (tx, _):
        main = find_guest(tx, job.id, MAIN)
    if main and main.admin_password is not None:  # Creating its files would have cleared it.
        try:
            create_guest_files(job, MAIN)
        except Invalid:  # Its image is gone, which is harmless if the files do exist already.
            if Item(main.id, FILES) not in job.service.hypervisor(main.host).inventory():
                raise
