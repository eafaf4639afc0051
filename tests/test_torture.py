"""Nothing is lost, stuck or leaked when Skerry is killed. `scripts/torture` makes a long run."""

import pytest

from tests.torture.run import torture

_QUICK_ON_REAL_DRIVERS = r"share\.(revert_share|promote_replica)|volume\.(clone|retype|revert)$"


@pytest.mark.slow
def test_nothing_is_lost_to_a_kill(state_dir, drivers):
    real = drivers == "real"
    only = _QUICK_ON_REAL_DRIVERS if real else ""
    tally = torture(state_dir, kills=10 if real else 30, seed=1, real=real, only=only)
    assert tally.violations == []
    assert tally.in_step
    assert tally.checksums or not real
