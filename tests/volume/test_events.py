"""The notifications that changes to a volume emit."""

from tests.support.scenarios import id_in
from tests.volume.factories import make_volume


def test_notifications_are_read_by_cursor(cloud):
    cloud.demo.act(volume := make_volume(cloud.demo), "os-extend", {"new_size": 2})
    cloud.settle()
    cloud.demo.remove(volume)
    seen, cursor = [], 0
    while page := cloud.demo.get("/skerry/v1/events", after=cursor, limit=4):
        seen, cursor = [*seen, *page], page[-1]["id"]
    changes = ("create", "extend", "delete")
    expected = [f"volume.{change}.{end}" for change in changes for end in ("start", "end")]
    assert [(e["event_type"], e["resource_id"]) for e in seen] == [
        (e, id_in(volume)) for e in expected
    ]
    assert cloud.stranger.get("/skerry/v1/events") == []
