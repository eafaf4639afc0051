"""What `skerry down` does to guests."""

from tests.compute.factories import console, make_server, take


def test_down_waits_for_no_paused_guest_and_keeps_a_suspended_ones_memory(cloud):
    take(cloud.demo, make_server(cloud.demo, name="still"), "pause")
    take(cloud.demo, asleep := make_server(cloud.demo), "suspend")
    (line,) = cloud.down()
    assert line.startswith("Server 'still' was forced off: it was paused")
    assert cloud.audit().findings == []
    cloud.restart()
    take(cloud.demo, asleep, "resume")
    assert console(cloud.demo, asleep).count("booting") == 1
