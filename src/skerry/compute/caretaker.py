from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

from skerry.compute import (
    actions,
    flavors,
    guests,
    history,
    operations,
    shelving,
    shutdowns,
    switchboard,
)
from skerry.compute.drivers.protocol import FILES, PROCESS, Power
from skerry.compute.service import ComputeService
from skerry.compute.tables import FLAVORS, GUESTS, SERVERS, Guest, Server
from skerry.core.backend import require_configured
from skerry.core.caretaker import Caretaker, carrying_on
from skerry.core.database import Transaction
from skerry.core.errors import SkerryError
from skerry.core.inventory import Claim, Item, located
from skerry.network import bindings
from skerry.volume import attachments

_FAULTS = {
    Power.FAILED: "The guest crashed: it panicked, or the hypervisor met an internal error.",
    Power.OFF: "The guest's process ended unexpectedly.",
}


class ComputeCaretaker(Caretaker[ComputeService]):
    def seed(self, tx: Transaction, admin_project_id: str) -> None:
        for flavor in flavors.SEEDS:
            FLAVORS.insert(tx, flavor)

    def verify(self, tx: Transaction) -> None:
        in_use = (guest.host for guest in GUESTS.all(tx))
        require_configured("compute host", in_use, self.service.hosts)

    def restore(self) -> None:
        """A guest that is simply absent went with the machine or with `down`, so it returns."""
        for server, guest in self._placed():
            try:
                self._restore(server, guest)
            except (SkerryError, OSError) as error:
                self._record_end(server, f"The guest could not be started again. {error}")

    def tend(self) -> None:
        for server, guest in self._placed():
            if _has_process(server):
                with carrying_on(f"look after server {server.id}"):
                    self.service.hypervisor(guest.host).tend(guest.id)
                    self._notice_end(server, guest, Power.HALTED, *_FAULTS)
        shelving.offload_overdue(self.service)

    def halt(self) -> Iterable[str]:
        """Guests shut down side by side. Their rows stay as they are, for the next `up`."""
        placed = self._placed()
        with ThreadPoolExecutor(max(1, len(placed))) as threads:
            return [line for line in threads.map(lambda each: self._halt(*each), placed) if line]

    def claims(self, tx: Transaction, *, running: bool) -> Iterator[Claim]:
        servers = SERVERS.all(tx)
        found = GUESTS.grouped(tx, "server_id", (server.id for server in servers))
        for server in servers:
            alive = running and _has_process(server)
            for guest in found[server.id]:
                is_chosen = guest == guests.chosen(server, found[server.id])
                kinds = [FILES, PROCESS] if alive and is_chosen else [FILES]
                yield guest.id, None if server.in_doubt else {located(k, guest.host) for k in kinds}
            yield from bindings.claims(tx, server.id, plugged=None if server.in_doubt else alive)
            for attachment, _ in attachments.of(tx, server.id):
                yield attachment.id, {attachments.ATTACHMENT}

    def inventory(self) -> Iterator[Item]:
        for host in self.service.hosts.values():
            for item in host.driver.inventory():
                yield item._replace(kind=located(item.kind, host.name))

    def close(self) -> None:
        for host in self.service.hosts.values():
            host.driver.close()

    def _placed(self) -> list[tuple[Server, Guest]]:
        """Return the servers on hosts that work, each with the guest that it uses."""
        working = [host.name for host in self.service.hosts.values() if not host.gaps]
        with self.service.db.read() as tx:
            servers = SERVERS.all(tx, SERVERS.c.host.in_(working))
            found = GUESTS.grouped(tx, "server_id", (server.id for server in servers))
        return [(each, guest) for each in servers if (guest := guests.chosen(each, found[each.id]))]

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
            power = self.service.hypervisor(guest.host).power(guest.id)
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
