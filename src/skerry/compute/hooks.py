"""What the compute service does outside requests: at start-up, for `down` and for `check`."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait

from skerry.compute import audit, periodic
from skerry.compute.drivers.protocol import Power
from skerry.compute.flavors.records import DEFAULT_FLAVORS
from skerry.compute.guests.fencing import end_evacuated_guests
from skerry.compute.guests.lookup import local_servers
from skerry.compute.guests.power import pause_or_suspend_guest, power_off_guests, power_state
from skerry.compute.hardware.machine_types import pin_unversioned_machine_types
from skerry.compute.instance_actions.shutdowns import why_forced
from skerry.compute.servers.lifecycle import LIFECYCLE
from skerry.compute.servers.shutdown import shut_down_guest
from skerry.compute.servers.sync_power_state import check_for_exit, recover_server
from skerry.compute.service import ComputeService
from skerry.compute.tables import FLAVORS, GUESTS, SERVERS, Guest, Server
from skerry.core.backend import require_configured
from skerry.core.database import Transaction
from skerry.core.inventory import Claim, Holding, Item
from skerry.core.periodic import Task
from skerry.core.service_hooks import ServiceHooks, logging_failure

_ANSWER_SECONDS = 10  # How long a guest that does not answer may delay Skerry's start.
_LOST = "Its own disks were lost with the machine, and its volumes are detached."


class ComputeHooks(ServiceHooks[ComputeService]):
    def __init__(self, service: ComputeService) -> None:
        super().__init__(service)
        # The servers that start-up had to leave to a periodic task, because the guest did not
        # answer or the node of one of its volumes was down.
        self._unrecovered: set[str] = set()

    def seed(self, tx: Transaction, admin_project_id: str) -> None:
        for flavor in DEFAULT_FLAVORS:
            FLAVORS.insert(tx, flavor)

    def verify(self, tx: Transaction) -> None:
        in_use = (guest.host for guest in GUESTS.all(tx))
        require_configured("compute host", in_use, self.service.hosts.known)

    def start_up(self) -> None:
        """Start again the guests that a reboot of the machine or `skerry down` has stopped."""
        service = self.service
        if service.cluster.is_joined:
            end_evacuated_guests(service)
        with logging_failure("give machine types their versions"):
            pin_unversioned_machine_types(service)
        servers = local_servers(service)
        threads = ThreadPoolExecutor(max(1, len(servers)))
        answers = [threads.submit(power_state, service, guest) for _, guest in servers]
        threads.shutdown(wait=False)
        wait(answers, _ANSWER_SECONDS)
        for (server, guest), answer in zip(servers, answers, strict=True):
            # A silent guest may only be slow, and ending it would lose what it has not written.
            answered = answer.done() and not answer.exception()
            if not (answered and recover_server(service, server, guest)):
                self._unrecovered.add(server.id)

    def tasks(self) -> Iterator[Task]:
        return periodic.tasks(self.service, self._unrecovered)

    def shut_down(self) -> Iterable[str]:
        """Shut all guests down in parallel. Their rows stay as they are, for the next `up`."""
        servers = local_servers(self.service)
        with ThreadPoolExecutor(max(1, len(servers))) as threads:
            reports = threads.map(lambda each: _stop_for_down(self.service, *each), servers)
            return [line for line in reports if line]

    def claims(self, tx: Transaction, *, running: bool) -> Iterator[Claim]:
        return audit.claims(self.service, tx, running=running)

    def inventory(self) -> Iterator[Item]:
        return audit.inventory(self.service)

    def mark_lost(self, tx: Transaction, node: str) -> None:
        for server in SERVERS.all(tx, SERVERS.c.host.in_(self.service.hosts.gone)):
            LIFECYCLE.mark_lost(tx, server, "server", runs=False)

    def holdings(self, tx: Transaction) -> Iterator[Holding]:
        for server in SERVERS.all(tx):
            loss = _LOST if server.fault == _LOST else None
            yield Holding("server", server.id, server.name, loss=loss)

    def begin_recovery(self) -> None:
        """Keep each server's row, with its flavor and its ports, for a rebuild or a delete."""
        with self.service.db.write() as tx:
            for server in SERVERS.all(tx):
                if not server.host or self.service.hosts.is_own(server.host):
                    LIFECYCLE.take_back(tx, server, "error", fault=_LOST, runs=False)

    def close(self) -> None:
        for host in self.service.hosts.own:
            host.driver.close()


def _stop_for_down(service: ComputeService, server: Server, guest: Guest) -> str | None:
    """Stop one guest, and return a line that tells the operator how it went, if it was on."""
    check_for_exit(service, server, guest, Power.HALTED, Power.FAILED)
    if power_state(service, guest) is Power.SUSPENDED:
        pause_or_suspend_guest(service, guest, Power.SUSPENDED)  # Finish an interrupted suspend.
        return None
    if server.status == "migrating":
        service.hypervisor(guest.host).finish_outgoing(guest.id)
    if server.runs:
        service.hypervisor(guest.host).unpause(guest.id)  # A copy of a volume may have paused it.
    shutdown = shut_down_guest(service, server.id, None)
    power_off_guests(service, server.id)
    if shutdown is None:
        return None
    if shutdown.outcome == "clean":
        return f"Server {server.name!r} shut down cleanly."
    return f"Server {server.name!r} was forced off: {why_forced(shutdown)}."
