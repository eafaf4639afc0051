"""The steps that an attach and a detach share: hot-plugging a card, and unplugging it."""

from skerry.compute.drivers.protocol import ALIVE, Nic
from skerry.compute.guests.hot_plug import await_release, locked_guest
from skerry.compute.hardware.properties import devices_of
from skerry.compute.instance_actions.records import announce_on_server, close_request_action
from skerry.compute.service import ComputeService
from skerry.compute.tables import INTERFACES, Interface
from skerry.core import messages, waiting
from skerry.core.database import Transaction
from skerry.core.lifecycle import Lifecycle, action_of
from skerry.core.operations import Job, step, waiting_step
from skerry.core.waiting import Awaited
from skerry.network import sync
from skerry.network.ports import bindings
from skerry.network.tables import PORTS

InterfaceJob = Job[ComputeService, Interface]


class InterfaceLifecycle(Lifecycle[Interface]):
    """Users know an interface as a part of its server, so its operations end on the server."""

    def end_operation(self, tx: Transaction, record: Interface, failure: str | None) -> None:
        assert record.operation_id
        action = action_of(record.operation_id)
        if failure:
            failure = f"Port {record.id}: {failure}"
            messages.create(tx, action, self.table.noun, record, failure, record.server_id)
        name = action.removeprefix("server.")
        announce_on_server(tx, record.server_id, name, record.operation_id, failure)
        close_request_action(tx, record.server_id, failure)

    def settle(
        self, tx: Transaction, record: Interface, status: str, /, **changes: object
    ) -> Interface:
        self.end_operation(tx, record, None)
        return self.move(tx, record, status, operation_id=None, fault=None, **changes)

    def fail(self, tx: Transaction, record: Interface, status: str, reason: str) -> Interface:
        self.end_operation(tx, record, reason)
        return self.move(tx, record, status, operation_id=None, fault=reason)


LIFECYCLE = InterfaceLifecycle(
    INTERFACES, {"attaching": ["attached"], "attached": ["detaching"], "detaching": ["attached"]}
)


@step
def plug(job: InterfaceJob) -> None:
    """Give a live guest the card. One that is off gets it when it starts."""
    service = job.service
    with locked_guest(service, job.current().server_id) as guest:
        if not guest or (hypervisor := service.hypervisor(guest.host)).power(guest.id) not in ALIVE:
            return
        with job.read() as (tx, _):
            port = PORTS.get(tx, job.id)
            wanted = bindings.plug(tx, port)
        network = service.network.driver_on(service.node_of(guest))
        nic = Nic(wanted.mac, *network.plug_guest(wanted), port.position)
        try:
            hypervisor.plug_nic(guest.id, nic, devices_of(guest).nic_model)
        finally:
            network.plug_guest(wanted)
    sync.update_guest_services(service.network)


@waiting_step
def unplug(job: InterfaceJob) -> None:
    """Ask the guest to release the card, until it does or `compute.detach_timeout` is over."""
    service = job.service

    def look() -> Awaited | None:
        with job.read() as (tx, interface):
            port = PORTS.get(tx, job.id)
        with locked_guest(service, interface.server_id) as guest:
            if guest is None:
                return None
            if not service.hypervisor(guest.host).unplug_nic(
                guest.id, port.mac_address, port.position
            ):
                return await_release(service, guest, "network card", interface.updated_at)
            service.network.driver_on(service.node_of(guest)).unplug(port.id, port.network_id)
            return None

    waiting.wait(look)


@step
def release(job: InterfaceJob, failure: str | None = None) -> None:
    """Give the port back, or delete it if it was made for the server. An attach gives `failure`."""
    with job.write() as (tx, interface):
        LIFECYCLE.end_operation(tx, interface, failure)
        bindings.release_port(tx, PORTS.get(tx, job.id))
        sync.update_names_after_commit(job.service.network, tx)
        INTERFACES.delete(tx, interface)
