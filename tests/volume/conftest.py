"""The fixtures that tests of several resources share."""

import pytest


@pytest.fixture(params=["reflinks", "sparse copies"])
def cloud_on_each_filesystem(request, open_cloud, state_dir):
    plain = [f"volume.backends.{name}.directory={state_dir}/{name}" for name in ("alpha", "beta")]
    with open_cloud(*plain * (request.param != "reflinks"), simulate=False) as cloud:
        yield cloud
