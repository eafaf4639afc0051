"""A short run of `scripts/model`."""

import pytest

from tests.model import remembering
from tests.model.run import run


@pytest.mark.slow
def test_random_conflicting_requests_lose_no_data(state_dir, drivers):
    actions = {"simulated": 600, "real": 120}[drivers]
    outcome = run(state_dir, actions, seed=1, real=drivers == "real")
    assert outcome.violations == [], "\n".join(outcome.trace[-100:])
    assert outcome.accepted.total() > actions / 4
    assert outcome.compared > actions / 10


@pytest.mark.parametrize(
    "driver", [remembering.Volumes, remembering.Shares, remembering.Hypervisor]
)
def test_the_model_overrides_only_what_the_drivers_have(driver):
    """After a rename, an override would never be called, and the model would report lost data."""
    own = {name for name in vars(driver) if not name.startswith("_")}
    assert own - set(dir(driver.__bases__[-1])) == set()
