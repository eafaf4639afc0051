"""The periodic tasks: keeping the networks in step with the rows, and their daemons running."""

from collections.abc import Iterator
from functools import partial

from skerry.core.periodic import Task
from skerry.network import sync
from skerry.network.local_ports.exec import exec_devices, release_exec_device
from skerry.network.service import NetworkService


def tasks(service: NetworkService) -> Iterator[Task]:
    if not service.backend.blockers:
        yield Task("bring the networks in step with their records", partial(_synchronise, service))
        yield Task("restart the networks' daemons", service.backend.driver.repair)


def _synchronise(service: NetworkService) -> None:
    with service.db.read() as tx:
        present = exec_devices(tx, service.cluster.name)
    for device_id, alive in present.items():
        if not alive:
            release_exec_device(service, device_id)
    sync.synchronise(service)
