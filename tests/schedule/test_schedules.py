"""Schedules, on simulated drivers and a clock that the test moves."""

import json
from datetime import datetime, timedelta

import pytest

from skerry.core.table import Record
from skerry.schedule.retention import Keep, kept
from tests.schedule.factories import SCHEDULES, make_schedule, wanted
from tests.share import factories as shares
from tests.support.scenarios import id_in
from tests.volume import factories as volumes

KINDS = {
    "share snapshot": (shares.make_share, "snapshot", shares.SNAPSHOTS),
    "share backup": (shares.make_share, "backup", shares.BACKUPS),
    "volume snapshot": (volumes.make_volume, "snapshot", "/volume/v3/snapshots"),
    "volume backup": (volumes.make_volume, "backup", "/volume/v3/backups"),
    "cloud": (lambda _: None, "backup", "/skerry/v1/backups"),
}


def after(cloud, **span):
    cloud.clock.advance(**span)
    cloud.run_periodic()


def ids_in(user, collection):
    return sorted(each["id"] for each in user.get(collection))


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_made_at_its_interval_and_only_the_last_are_kept(cloud, kind):
    make_source, action, collection = KINDS[kind]
    user = cloud.admin
    schedule = make_schedule(user, action, make_source(user), interval="5m", keep={"last": 2})
    made = []
    for minutes in (0, 4, 1, 5):
        after(cloud, minutes=minutes)
        made.append(user.get(schedule)["made"][-1])
    assert made[0] == made[1] != made[2] != made[3]
    assert ids_in(user, collection) == sorted(made[2:])
    user.remove(schedule)
    assert ids_in(user, collection) == sorted(made[2:])


def test_missed_runs_are_made_up_once_and_the_times_stay(cloud):
    user = cloud.demo
    schedule = make_schedule(user, "snapshot", shares.make_share(user), interval="1m")
    first = datetime.fromisoformat(user.get(schedule)["next_run_at"])
    after(cloud, minutes=30, seconds=20)
    cloud.run_periodic()
    shown = user.get(schedule)
    assert len(shown["made"]) == 1
    assert datetime.fromisoformat(shown["next_run_at"]) == first + timedelta(minutes=31)
    user.put(schedule, schedule={"enabled": False})
    after(cloud, minutes=2)
    assert len(user.get(schedule)["made"]) == 1


def test_retention_keeps_the_newest_of_each_hour_day_and_week():
    start = datetime(2026, 3, 2, 0, 10)  # A Monday.
    times = [start - timedelta(minutes=30 * count) for count in range(48 * 30)]
    rows = [Record(id=f"{each:%m-%d %H:%M}", created_at=each) for each in times]
    assert sorted(kept(Keep(last=1, hourly=3, daily=3, weekly=3), rows)) == [
        *("02-22 23:40", "02-28 23:40", "03-01 22:40", "03-01 23:40", "03-02 00:10")
    ]


def test_a_failure_is_a_message_and_a_metric_and_deletes_no_good_backup(cloud):
    user, share = cloud.demo, shares.make_share(cloud.demo)
    schedule = make_schedule(user, "backup", share, interval="1m", keep={"last": 1})
    after(cloud, minutes=0)
    good = ids_in(user, shares.BACKUPS)
    cloud.fault("backup.store", times=2)
    after(cloud, minutes=1)
    after(cloud, minutes=1)
    assert (user.get(schedule)["status"], ids_in(user, shares.BACKUPS)) == ("error", good)
    assert "backup.store" in user.messages(id_in(schedule))[0]
    metrics = cloud.admin.request("GET", "/metrics").text.splitlines()
    assert [line[-4:] for line in metrics if line.startswith("skerry_schedule_failures")] == [
        " 2.0"
    ]
    assert 'skerry_operation_failures_total{operation="schedule.run"} 2.0' in metrics
    assert id_in(schedule) in cloud.admin.get("/skerry/v1/status")["warnings"][0]
    after(cloud, minutes=1)
    assert (user.get(schedule)["status"], user.get(schedule)["failures"]) == ("active", 0)


@pytest.mark.settings("share.quota.snapshots=1")
def test_a_refusal_is_told_in_the_service_and_others_snapshots_are_not_touched(cloud):
    own = shares.make_snapshot(cloud.demo, share := shares.make_share(cloud.demo))
    make_schedule(cloud.demo, "snapshot", share, keep={"last": 1})
    cloud.run_periodic()
    (message,) = cloud.demo.get("/share/v2/messages")
    assert "Quota exceeded for snapshots" in message["user_message"]
    assert ids_in(cloud.demo, shares.SNAPSHOTS) == [id_in(own)]


def test_schedules_of_one_share_that_are_due_together_all_succeed(cloud):
    share = shares.make_share(cloud.demo)
    made = [make_schedule(cloud.demo, each, share) for each in ("backup", "snapshot", "backup")]
    cloud.run_periodic()
    assert [cloud.demo.get(each)["status"] for each in made] == ["active"] * 3


def test_a_schedule_ends_when_its_volume_is_gone(cloud):
    schedule = make_schedule(cloud.demo, "snapshot", volume := volumes.make_volume(cloud.demo))
    cloud.demo.remove(volume)
    cloud.run_periodic()
    assert not cloud.demo.get(schedule)["enabled"]
    assert "no longer has the volume" in cloud.demo.messages(id_in(schedule))[0]


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"interval": "daily"}, "'daily'"),
        ({"interval": 0}, "from 1s"),
        ({"keep": {}}, "must keep something"),
        ({"keep": {"monthly": 1}}, "monthly"),
        ({"next_run_at": "tonight"}, "ISO 8601"),
        ({"live": True}, "'live'"),
        ({"resource_id": None}, "'resource_id'"),
        ({"resource_type": "volume"}, "could not be found"),
    ],
)
def test_a_wrong_schedule_is_refused_by_name(cloud, fields, named):
    body = wanted("snapshot", shares.make_share(cloud.demo)) | fields
    assert named in cloud.demo.refused(400, "POST", SCHEDULES, schedule=body)


def test_only_an_administrator_schedules_the_cloud(cloud):
    cloud.demo.refused(403, "POST", SCHEDULES, schedule=wanted("backup", None))
    schedule = make_schedule(cloud.admin, "backup", None)
    assert (ids_in(cloud.admin, SCHEDULES), ids_in(cloud.demo, SCHEDULES)) == (
        [id_in(schedule)],
        [],
    )


def test_the_command_creates_runs_changes_lists_and_deletes(skerry):
    shares.make_share(skerry.client("skerry"), name="team")
    create = ("create", "snapshot", "share", "team", "--every=1d", "--start=2999-01-01T02:00")
    schedule = skerry.run("schedule", *create, "--keep-daily=7", "--name=nightly").strip()
    made = skerry.run("schedule", "run", "nightly").strip()
    skerry.run("schedule", "set", schedule, "--keep-weekly=4", "--disable")
    assert "1d     4 weekly  disabled" in skerry.run("schedule", "list")
    assert json.loads(skerry.run("schedule", "list", "--json"))["schedules"][0]["made"] == [made]
    assert "on this same machine" in skerry.run("status")
    skerry.run("schedule", "delete", "nightly")
    assert skerry.client("skerry").get(SCHEDULES) == []
