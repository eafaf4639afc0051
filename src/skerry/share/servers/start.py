"""Starting and stopping the processes of a share server. Neither touches its data."""

from contextlib import nullcontext, suppress

from skerry.core.errors import DriverError
from skerry.core.service_hooks import logging_failure
from skerry.share.driver_values import driver_server
from skerry.share.servers.plug import plug_server, unplug_server
from skerry.share.service import ShareService
from skerry.share.tables import SERVERS, ShareServer


def start_server(service: ShareService, server: ShareServer) -> None:
    plug_server(service, server)
    service.backend(server.backend).usable().start_server(driver_server(server))


def stop_server(service: ShareService, server: ShareServer) -> None:
    unplug_server(service, server)
    service.backend(server.backend).usable().stop_server(driver_server(server))


def should_run(server: ShareServer) -> bool:
    """Return whether a server must be kept running.

    Its status may be an error: one whose delete or unmanage was refused still has its data, and its
    clients.
    """
    return server.is_built and server.status != "deleting" and not server.is_switching


def restore_server(service: ShareService, server_id: str) -> None:
    """Start a server if it should run, while no step works on it. A failure is only logged."""
    with logging_failure(f"start share server {server_id}"), service.engine.locks.hold(server_id):
        with service.db.read() as tx:
            server = SERVERS.find(tx, server_id)
        if server and should_run(server):
            # Its back end may have let go of it just before a crash. The operation tells of faults.
            is_changing_hands = server.status in ("manage_starting", "unmanage_starting")
            with suppress(DriverError) if is_changing_hands else nullcontext():
                start_server(service, server)


def restart_if_dead(service: ShareService, server: ShareServer) -> None:
    driver = service.backend(server.backend).driver
    if should_run(server) and not driver.is_serving(driver_server(server)):
        restore_server(service, server.id)
