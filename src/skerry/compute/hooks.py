from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial

from skerry.compute import (
    actions,
    flavors,
    guests,
    history,
    leftovers,
    machine_types,
    operations,
    shelving,
    shutdowns,
    switchboard,
)
from skerry.compute.drivers.protocol import FILES, PROCESS, Power
from skerry.compute.lifecycle import LIFECYCLE
from skerry.compute.service import ComputeService
from skerry.compute.tables import FLAVORS, GUESTS, SERVERS, STALE, Guest, Server
from skerry.core.backend import require_configured
from skerry.core.database import Transaction
from skerry.core.errors import SkerryError, Unavailable
from skerry.core.inventory import Claim, Item, located
from skerry.core.periodic import Task
from skerry.core.service_hooks import ServiceHooks, logging_failure
from skerry.network import bindings
from skerry.volume import attachments

_ANSWER_SECONDS = 10  # How long a guest may hold up the start.
_FAULTS = {
    Power.FAILED: "The guest crashed: the hypervisor could not go on with it.",
    Power.OFF: "The guest's process ended unexpectedly.",
}


class ComputeHooks(ServiceHooks[ComputeService]):
    def __init__(self, service: ComputeService) -> None:
        super().__init__(service)
        self._waiting: set[str] = set()  # For their guests to answer, or their volumes' nodes.

    def seed(self, tx: Transaction, admin_project_id: str) -> None:
        for flavor in flavors.SEEDS:
            FLAVORS.insert(tx, flavor)

    def verify(self, tx: Transaction) -> None:
        in_use = (guest.host for guest in GUESTS.all(tx))
        require_configured("compute host", in_use, self.service.hosts.known)

    def start_up(self) -> None:
        """A guest that is simply absent went with the machine or with `down`, so it returns."""
        with logging_failure("give machine types their versions"):
            machine_types.pin_unversioned(self.service)
        placed = self._placed()
        threads = ThreadPoolExecutor(max(1, len(placed)))
        answers = [threads.submit(self._power, guest) for _, guest in placed]
        threads.shutdown(wait=False)
        wait(answers, _ANSWER_SECONDS)
        for (server, guest), answer in zip(placed, answers, strict=True):
            if answer.done() and not answer.exception():
                self._try_to_restore(server, guest)
            else:  # It may only be slow, and ending it would lose what it has not written.
                self._waiting.add(server.id)

    def tasks(self) -> Iterator[Task]:
        service = self.service
        for server, guest in self._placed():
            if server.id in self._waiting or _has_process(server):
                tend = partial(self._tend_server, server, guest)
                yield Task(f"look after server {server.id}", tend, guest.host, server.project_id)
        yield Task("offload shelved servers", partial(shelving.offload_overdue, service))
        if service.cluster.is_joined:
            yield from leftovers.tasks(service)

    def shut_down(self) -> Iterable[str]:
        """Guests shut down side by side. Their rows stay as they are, for the next `up`."""
        placed = self._placed()
        with ThreadPoolExecutor(max(1, len(placed))) as threads:
            return [line for line in threads.map(lambda each: self._halt(*each), placed) if line]

    def claims(self, tx: Transaction, *, running: bool) -> Iterator[Claim]:
        yield from ((guest.id, None) for guest in GUESTS.all(tx, role=STALE))
        servers, hosts = SERVERS.all(tx), self.service.hosts
        found = GUESTS.grouped(tx, "server_id", (server.id for server in servers))
        for server in servers:
            alive = running and _has_process(server) and hosts.is_own(server.host or "")
            for guest in (each for each in found[server.id] if hosts.is_own(each.host)):
                is_chosen = guest == guests.chosen(server, found[server.id])
                kinds = [FILES, PROCESS] if alive and is_chosen else [FILES]
                yield guest.id, None if server.in_doubt else {located(k, guest.host) for k in kinds}
            yield from bindings.claims(tx, server.id, plugged=None if server.in_doubt else alive)
            for attachment, _ in attachments.of(tx, server.id):
                yield attachment.id, None if server.in_doubt else {attachments.ATTACHMENT}

    def mark_lost(self, tx: Transaction, node: str) -> None:
        for server in SERVERS.all(tx, SERVERS.c.host.in_(self.service.hosts.gone)):
            LIFECYCLE.mark_lost(tx, server, "server", runs=False)

    def inventory(self) -> Iterator[Item]:
        for host in self.service.hosts.own:
            for item in host.driver.inventory():
                yield item._replace(kind=located(item.kind, host.name))

    def close(self) -> None:
        for host in self.service.hosts.own:
            host.driver.close()

    def _placed(self) -> list[tuple[Server, Guest]]:
        """Return the servers on hosts that work, each with the guest that it uses."""
        working = [host.name for host in self.service.hosts.working]
        with self.service.db.read() as tx:
            servers = SERVERS.all(tx, SERVERS.c.host.in_(working))
            found = GUESTS.grouped(tx, "server_id", (server.id for server in servers))
        return [(each, guest) for each in servers if (guest := guests.chosen(each, found[each.id]))]

    def _power(self, guest: Guest) -> Power:
        return self.service.hypervisor(guest.host).power(guest.id)

    def _tend_server(self, server: Server, guest: Guest) -> None:
        if server.id in self._waiting:
            self._power(guest)  # This raises while it does not answer.
            self._try_to_restore(server, guest)
        else:
            self.service.hypervisor(guest.host).tend(guest.id)
            self._notice_end(server, guest, Power.HALTED, *_FAULTS)

    def _try_to_restore(self, seen: Server, guest: Guest) -> None:
        service = self.service
        with service.engine.locks.hold(seen.id):
            with service.db.read() as tx:
                server, volumes = SERVERS.find(tx, seen.id), attachments.of(tx, seen.id)
            try:
                if server and server.host == seen.host:
                    self._restore(server, guest)
            except (SkerryError, OSError) as error:
                is_local = (service.volumes.pools.is_own(each.pool or "") for _, each in volumes)
                if isinstance(error, Unavailable) and not all(is_local):
                    self._waiting.add(seen.id)
                    return
                self._record_end(server or seen, f"The guest could not be started again. {error}")
            self._waiting.discard(seen.id)

    def _restore(self, server: Server, guest: Guest) -> None:
        hypervisor = self.service.hypervisor(guest.host)
        if server.runs:
            hypervisor.unpause(guest.id)  # The last run may have died while holding it still.
        if not server.operation_id and _has_process(server):
            if server.runs:
                switchboard.power_on(self.service, guest)
            elif (
                hypervisor.power(guest.id) is Power.OFF
            ):  # What a paused guest had in memory is lost.
                self._record_end(server, None)

    def _halt(self, server: Server, guest: Guest) -> str | None:
        self._notice_end(server, guest, Power.HALTED, Power.FAILED)
        hypervisor = self.service.hypervisor(guest.host)
        if hypervisor.power(guest.id) is Power.SUSPENDED:
            switchboard.freeze(self.service, guest, Power.SUSPENDED)
            return None
        if server.runs:
            hypervisor.unpause(guest.id)
        shutdown = shutdowns.ask(self.service, server.id, None)
        switchboard.power_off(self.service, server.id)
        if shutdown is None:
            return None
        clean = shutdown.outcome == "clean"
        outcome = (
            "shut down cleanly" if clean else f"was forced off: {history.why_forced(shutdown)}"
        )
        return f"Server {server.name!r} {outcome}."

    def _notice_end(self, server: Server, guest: Guest, *ends: Power) -> None:
        if not server.operation_id and _has_process(server):
            power = self._power(guest)
            if power in ends:
                self._record_end(server, _FAULTS.get(power))

    def _record_end(self, server: Server, fault: str | None) -> None:
        """Clear up after a guest that no request stopped, unless one has changed it meanwhile."""
        with self.service.db.write() as tx:
            if SERVERS.find(tx, server.id) == server and not server.operation_id:
                actions.hand_over(
                    self.service, tx, operations.clear_up, server, fault=fault, runs=False
                )


def _has_process(server: Server) -> bool:
    return server.state == "paused" or (server.runs and server.state != "error")
