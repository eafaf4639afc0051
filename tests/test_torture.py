"""No acknowledged request is lost when Skerry is killed."""

import pytest

from tests.torture.run import torture


@pytest.mark.slow
def test_no_acknowledged_request_is_lost_to_a_kill(state_dir, drivers):
    outcome = torture(state_dir, kills=10, seed=1, real=drivers == "real")
    assert outcome.violations == []
    assert outcome.requests["acknowledged"] > 10
