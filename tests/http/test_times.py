"""The format of times in replies."""

from datetime import datetime

import pytest

from skerry.http.times import to_microsecond


@pytest.mark.parametrize("microsecond", [0, 7, 120_000])
def test_a_time_always_has_six_decimals(microsecond):
    moment = datetime(2030, 1, 2, 3, 4, 5, microsecond)
    assert to_microsecond(moment) == f"2030-01-02T03:04:05.{microsecond:06}"
