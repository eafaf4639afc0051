"""Scheduler hints."""

import pytest

from tests.support.scenarios import id_in
from tests.volume.factories import UNEQUAL_BACKENDS, VOLUMES, failure_of, make_volume, pool_of


@pytest.mark.settings(*UNEQUAL_BACKENDS)
def test_scheduler_hints(cloud):
    def placed(**hints):
        body = {"volume": {"size": 1}, "OS-SCH-HNT:scheduler_hints": hints}
        return f"{VOLUMES}/{cloud.demo.post(VOLUMES, **body)['id']}"

    near, far = (id_in(make_volume(cloud.demo, availability_zone=z)) for z in ("az1", "az2"))
    assert pool_of(cloud, placed(same_host=far)) == "beta#pool1"
    assert pool_of(cloud, placed(different_host=[near])) == "beta#pool1"
    assert f"does not hold volume {far}" in failure_of(cloud, placed(same_host=[near, far]))
