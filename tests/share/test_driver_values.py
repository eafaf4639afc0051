import time
from datetime import datetime

import pytest

from skerry.share.driver_values import backend_instance
from skerry.share.tables import SHARES, SNAPSHOTS
from tests.share import factories as make
from tests.support.scenarios import id_in


@pytest.fixture
def in_tokyo(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        yield
    time.tzset()


def test_the_time_of_a_snapshot_is_the_same_in_any_zone(cloud, in_tokyo):
    path = make.make_snapshot(cloud.demo, make.make_share(cloud.demo))
    shown = datetime.fromisoformat(f"{cloud.demo.get(path)['created_at']}+00:00")
    with cloud.node.db.read() as tx:
        snapshot = SNAPSHOTS.get(tx, id_in(path))
        instance = backend_instance(cloud.node.shares, tx, SHARES.get(tx, snapshot.share_id))
    assert instance.snapshot(snapshot).taken_at == int(shown.timestamp())
