"""Starting a node and shutting it down."""

import logging
import os
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from skerry.cluster import file_transfer, membership
from skerry.cluster.heartbeat import Heartbeat
from skerry.cluster.rpc_listener import RpcListener
from skerry.node import bootstrap, recovery
from skerry.node.cloud import Cloud
from skerry.node.upgrade_schema import await_earlier_release, upgrade_schema

log = logging.getLogger(__name__)


def prepare(cloud: Cloud, origin: str) -> None:
    """Bring the database up to date, and check the settings against what it holds."""
    cloud.db.verify()
    if cloud.cluster.is_joined:
        cloud.cluster.take_name()
        RpcListener(cloud.cluster).server_close()  # A wrong address must not be stored.
        await_earlier_release(cloud)
    upgrade_schema(cloud)
    with cloud.db.write() as tx:
        cloud.cluster.register(
            tx, cloud.engine.operations, has_state=cloud.state.last_settings() is not None
        )
        cloud.remote_backends.verify()
        for hooks in cloud.service_hooks:
            hooks.verify(tx)
    cloud.state.remember(cloud.settings)
    bootstrap.provide(cloud, origin)
    recovery.begin(cloud)
    for line in repair(cloud):
        log.warning("%s", line)


def repair(cloud: Cloud) -> list[str]:
    """Rebuild the drivers' damaged records, and return a line for each."""
    return [line for hooks in cloud.service_hooks for line in hooks.repair()]


@contextmanager
def running(cloud: Cloud) -> Iterator[None]:
    """Start the services and run operations. Leaving the block ends only the control plane."""
    with ExitStack() as stack:
        if cloud.cluster.is_joined:  # First, as a step that waits for this node may hold a lock.
            file_transfer.clear(cloud.cluster.machine)
            stack.enter_context(RpcListener(cloud.cluster).serving())
        for hooks in cloud.service_hooks:
            hooks.start_up()
        cloud.state.set_halted(False)
        if cloud.cluster.is_joined:
            stack.enter_context(_heartbeat(cloud).running())
        cloud.engine.launch()
        stack.callback(cloud.engine.stop)
        yield


def shut_down(cloud: Cloud) -> Iterator[str]:
    """Stop all that runs and keep all data. Yield lines for the operator."""
    if cloud.cluster.is_joined:
        with cloud.db.write() as tx:
            membership.mark_down(tx, cloud.cluster.name)
    yield from repair(cloud)
    for hooks in reversed(cloud.service_hooks):
        yield from hooks.shut_down()
    cloud.state.set_halted(True)
    if cloud.cluster.is_joined:
        with cloud.db.write() as tx:
            membership.mark_halted(tx, cloud.cluster.name)


def _heartbeat(cloud: Cloud) -> Heartbeat:
    remote_backends, stop = cloud.remote_backends, partial(os.kill, os.getpid(), signal.SIGTERM)
    return Heartbeat(
        cloud.cluster,
        remote_backends.offers,
        remote_backends.leases_wanted(),
        cloud.engine.wake,
        stop,
    )
