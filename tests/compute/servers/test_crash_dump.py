"""Triggering a crash dump."""

from tests.compute.factories import actions, at, console, make_server, take


def test_a_guest_that_is_on_gets_the_interrupt(cloud):
    user, server = at(cloud.demo, "2.17"), make_server(cloud.demo)
    user.refused(404, "POST", f"{server}/action", "2.16", trigger_crash_dump=None)
    user.act(server, "trigger_crash_dump")
    assert "NMI" in console(user, server)
    assert actions(user, server)[0]["action"] == "trigger_crash_dump"
    take(user, server, "os-stop")
    user.refused(409, "POST", f"{server}/action", trigger_crash_dump=None)
