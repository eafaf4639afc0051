"""A short run of `scripts/model`."""

import pytest

from tests.model.run import run


@pytest.mark.slow
def test_random_conflicting_requests_lose_no_data(state_dir, drivers):
    actions = {"simulated": 600, "real": 120}[drivers]
    outcome = run(state_dir, actions, seed=1, real=drivers == "real")
    assert outcome.violations == [], "\n".join(outcome.trace[-100:])
    assert outcome.accepted.total() > actions / 4
    assert outcome.compared > actions / 10
