"""The features of Cinder that Skerry lacks."""

import pytest

from tests.volume.factories import API, latest, make_volume, refused_action


@pytest.mark.settings("volume.backends.beta.enabled=false")
def test_an_unsupported_feature_is_refused_by_name(cloud):
    volume, admin = make_volume(cloud.demo), latest(cloud.admin)
    assert cloud.demo.get(f"{API}/consistencygroups/detail") == []
    assert "Use groups" in admin.refused(400, "POST", f"{API}/consistencygroups")
    assert "retype" in refused_action(admin, 400, volume, "os-migrate_volume")
