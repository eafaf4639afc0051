"""Syncing and promoting replicas, and taking a back end's disks away."""

from contextlib import contextmanager

from skerry.share.servers.start import stop_server
from skerry.share.tables import SERVERS

PROMOTE = {"promote": None}


def sync(cloud):
    cloud.clock.advance(seconds=61)
    cloud.run_periodic()


def promote(cloud, replica):
    cloud.demo.act(replica, "promote")
    cloud.settle()


def state(user, replica):
    return user.get(replica)["replica_state"]


@contextmanager
def disks_lost(cloud, backend):
    with cloud.node.db.read() as tx:
        servers = SERVERS.all(tx, backend=backend)
    for server in servers:
        stop_server(cloud.node.shares, server)
    pools = cloud.state.path / "shares" / backend / "pools"
    away = pools.rename(pools.with_name("away"))
    try:
        yield
    finally:
        away.rename(pools)
