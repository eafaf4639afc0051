"""A pool's candidate is kept from request to request, and must follow each of its figures."""

from contextlib import suppress

import pytest

from skerry.core import counters
from skerry.storage.pools import GIB_UNIT, PoolStats
from skerry.storage.tables import pool_account

pytestmark = pytest.mark.settings('volume.backends.alpha.pools=["one", "other"]')


def look(cloud, tx=None):
    with cloud.node.db.read() as read:
        return {each.name: each for each in cloud.node.volumes.pools.candidates(tx or read)}


def test_only_the_pool_that_is_charged_changes_and_a_rollback_restores_it(cloud):
    before = look(cloud)
    with suppress(InterruptedError), cloud.node.db.write() as tx:
        counters.add(tx, {pool_account("volume", "alpha#one"): 7})
        during = look(cloud, tx)
        assert during["alpha#one"].spaces[GIB_UNIT].provisioned == 7
        assert during["alpha#other"] is before["alpha#other"]
        raise InterruptedError
    assert look(cloud) == before


def test_a_candidate_follows_its_measurements_and_its_neighbours_on_a_disk(cloud, monkeypatch):
    poller = cloud.node.volumes.pools.backend("alpha#one").stats

    def measure(**stats):
        monkeypatch.setattr(poller, "_measure", lambda: stats)
        poller.refresh(30)
        return look(cloud)["alpha#one"]

    assert measure(one=PoolStats(9, 8), other=PoolStats(9, 8)).spaces[GIB_UNIT].free == 8
    assert measure(one=PoolStats(9, 6, 1), other=PoolStats(9, 8)).spaces[GIB_UNIT].free == 6
    assert measure(one=PoolStats(9, 6, 1), other=PoolStats(9, 6, 1)).spaces[GIB_UNIT].whole
    monkeypatch.setattr(poller, "_measure", lambda: 1 / 0)
    poller.refresh(30)
    assert "division by zero" in look(cloud)["alpha#one"].outage
    monkeypatch.undo()
    poller.refresh(30)
    assert look(cloud)["alpha#one"].outage is None
