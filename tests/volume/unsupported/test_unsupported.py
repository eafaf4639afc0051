"""The features of Cinder that Skerry lacks."""

import pytest

from tests.support.scenarios import id_in
from tests.volume.factories import API, latest, make_volume


@pytest.mark.settings("volume.backends.beta.enabled=false")
def test_an_unsupported_feature_is_refused_by_name(cloud):
    volume, admin = id_in(make_volume(cloud.demo)), latest(cloud.admin)
    assert cloud.demo.get(f"{API}/backups/detail") == []
    assert "no backup" in admin.refused(400, "POST", f"{API}/backups", backup={"volume_id": volume})
