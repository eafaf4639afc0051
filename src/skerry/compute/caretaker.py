from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

from skerry.compute import flavors, guests, operations
from skerry.compute.drivers.protocol import FILES, PROCESS, Power
from skerry.compute.service import ComputeService
from skerry.compute.tables import FLAVORS, SERVERS, Server
from skerry.core.backend import require_configured
from skerry.core.caretaker import Caretaker, carrying_on
from skerry.core.database import Transaction
from skerry.core.errors import SkerryError
from skerry.core.inventory import Claim, Item, located
from skerry.network import bindings
from skerry.volume import attachments


class ComputeCaretaker(Caretaker[ComputeService]):
    def seed(self, tx: Transaction, admin_project_id: str) -> None:
        for flavor in flavors.SEEDS:
            FLAVORS.insert(tx, flavor)

    def verify(self, tx: Transaction) -> None:
        in_use = (server.host for server in SERVERS.all(tx) if server.host)
        require_configured("compute host", in_use, self.service.hosts)

    def restore(self) -> None:
        """A guest that is simply absent went with the machine or with `down`, so it returns."""
        for server in self._placed("active"):
            if self.service.hypervisor(server.host).power(server.id) is Power.OFF:
                try:
                    guests.power_on(self.service, server)
                except (SkerryError, OSError) as error:
                    self._record_end(server, f"The guest could not be started again. {error}")
        self._resume_starting()

    def tend(self) -> None:
        for server in self._placed("active"):
            with carrying_on(f"look after server {server.id}"):
                self._notice_end(server, absence_is_failure=True)

    def halt(self) -> Iterable[str]:
        """Guests shut down side by side. Their rows stay as they are, for the next `up`."""
        servers = self._placed()
        with ThreadPoolExecutor(max(1, len(servers))) as threads:
            return [line for line in threads.map(self._halt, servers) if line]

    def claims(self, tx: Transaction, *, running: bool) -> Iterator[Claim]:
        for server in SERVERS.all(tx):
            if server.host is None:
                continue
            runs = running and server.status == "active"
            kinds = {located(kind, server.host) for kind in ([FILES, PROCESS] if runs else [FILES])}
            yield server.id, None if server.in_doubt else kinds
            yield from bindings.claims(tx, server.id, plugged=None if server.in_doubt else runs)
            for attachment, _ in attachments.of(tx, server.id):
                yield attachment.id, {attachments.ATTACHMENT}

    def inventory(self) -> Iterator[Item]:
        for host in self.service.hosts.values():
            for item in host.driver.inventory():
                yield item._replace(kind=located(item.kind, host.name))

    def close(self) -> None:
        for host in self.service.hosts.values():
            host.driver.close()

    def _placed(self, *statuses: str) -> list[Server]:
        working = [host.name for host in self.service.hosts.values() if not host.gaps]
        wanted = [SERVERS.c.status.in_(statuses)] if statuses else []
        with self.service.db.read() as tx:
            return SERVERS.all(tx, SERVERS.c.host.in_(working), *wanted)

    def _resume_starting(self) -> None:
        """An operation that has passed `power_on` would report a guest that is no longer there."""
        for server in self._placed("building", "powering-on"):
            if self.service.hypervisor(server.host).is_prepared(server.id):
                with carrying_on(f"start server {server.id}"):
                    guests.power_on(self.service, server)

    def _halt(self, server: Server) -> str | None:
        self._notice_end(server, absence_is_failure=False)
        was_running = self.service.hypervisor(server.host).power(server.id) is Power.RUNNING
        clean = guests.ask_to_shut_down(
            self.service, server, guests.shutdown_deadline(self.service)
        )
        guests.power_off(self.service, server)
        outcome = "shut down cleanly" if clean else "did not shut down in time; its power was cut"
        return f"Server {server.name!r} {outcome}." if was_running else None

    def _notice_end(self, server: Server, *, absence_is_failure: bool) -> None:
        power = self.service.hypervisor(server.host).power(server.id)
        if server.status != "active" or power is Power.RUNNING:
            return
        if power is Power.HALTED:
            self._record_end(server, None)
        elif power is Power.FAILED:
            self._record_end(server, "The hypervisor stopped the guest with an internal error.")
        elif absence_is_failure:
            self._record_end(server, "The guest's process ended unexpectedly.")

    def _record_end(self, server: Server, fault: str | None) -> None:
        """Clear up after a guest that no request stopped, unless one has changed it meanwhile."""
        service = self.service
        with service.db.write() as tx:
            if SERVERS.find(tx, server.id) == server:
                service.engine.start(
                    tx, operations.clear_up, server, interrupted_state="active", fault=fault
                )
