"""The features of Cinder that Skerry lacks."""

import pytest

from tests.volume.factories import API, latest


@pytest.mark.settings("volume.backends.beta.enabled=false")
def test_an_unsupported_feature_is_refused_by_name(cloud):
    admin = latest(cloud.admin)
    assert cloud.demo.get(f"{API}/consistencygroups/detail") == []
    assert "Use groups" in admin.refused(400, "POST", f"{API}/consistencygroups")
