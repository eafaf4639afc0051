"""Samples of what pools and shares hold, and the forecast from them."""

import os
from datetime import date, datetime, timedelta

import pytest

from skerry.node.periodic import prune
from skerry.node.usage.forecast import Forecast, forecast
from skerry.node.usage.tables import KEPT_FOR, KEPT_WHOLE, SERIES, Sample
from tests.share import factories as shares
from tests.share.file_clients import subvolume_of
from tests.support.scenarios import id_in
from tests.support.usage import HOUR, POOLS, sample, used_by

NOW, MIB = datetime(2030, 1, 10, 12), 1 << 20


def daily(*amounts):
    return [Sample(NOW - timedelta(days=age), used) for age, used in enumerate(amounts[::-1])][::-1]


@pytest.mark.parametrize(
    ("samples", "expected"),
    [
        (daily(10, 20, 30, 40, 50, 60), Forecast("fills", 10, date(2030, 2, 13))),
        (daily(*[399] * 40, *range(0, 62, 2)), Forecast("fills", 2, date(2030, 6, 29))),
        (daily(60, 50, 40, 30, 20, 10), Forecast("not_growing", -10)),
        (daily(*[7] * 9), Forecast("not_growing", 0)),
        (daily(10, 20, 30, 40, 50), Forecast("too_few_samples")),
        ([Sample(NOW - (9 - n) * HOUR, n) for n in range(9)], Forecast("too_few_samples")),
        ([], Forecast("too_few_samples")),
        (daily(400), Forecast("full")),
    ],
)
def test_the_forecast_continues_the_last_month_or_says_why_not(samples, expected):
    assert forecast(samples, 400, NOW) == expected


def test_a_day_that_is_years_away_is_not_given():
    assert forecast(daily(*range(6)), 1 << 60, NOW) == Forecast("not_within_five_years", 1)


def test_samples_are_taken_once_an_interval_and_stay_few(cloud_on_each_database):
    def series():
        with cloud.node.db.read() as tx:
            return SERIES.get(tx, "volume alpha#pool1").samples

    cloud = cloud_on_each_database
    sample(cloud)
    sample(cloud, after=HOUR / 2)
    assert len(cloud.admin.get(POOLS)[0]["samples"]) == len(series()) == 1
    for _ in range(200):
        sample(cloud, after=12 * HOUR)
    days = [each.at.date() for each in series()[:-KEPT_WHOLE]]
    assert len(days) == len(set(days)) > 60
    assert KEPT_FOR - 24 * HOUR <= series()[-1].at - series()[0].at < KEPT_FOR


@pytest.mark.settings("usage_interval=60")
def test_real_pools_and_a_share_are_measured(real_cloud):
    def pools():
        found = cloud.admin.get(POOLS)
        return {(each["service"], each["name"]): each["samples"] for each in found}

    def write(name):
        with (subvolume_of(cloud, share) / name).open("wb") as file:
            file.write(os.urandom(40 * MIB))
            os.fsync(file.fileno())

    cloud, share = real_cloud, shares.make_share(real_cloud.demo)
    for name in "ab":
        write(name)
        sample(cloud, after=HOUR / 60)
    assert used_by(cloud.demo, share) == pytest.approx([40 * MIB, 80 * MIB], abs=4 * MIB)
    cloud.stranger.refused(404, "GET", f"/skerry/v1/usage/shares/{id_in(share)}")
    assert {service for service, _ in pools()} == {"share", "volume"}
    assert all(each["used_bytes"] > 0 for samples in pools().values() for each in samples)
    assert set(map(len, pools().values())) == {2}

    cloud.demo.remove(share)
    prune(cloud.node)
    with cloud.node.db.read() as tx:
        assert SERIES.count(tx) == len(pools())
