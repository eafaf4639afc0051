"""Resetting a server's state."""

from tests.compute.factories import make_server, take


def test_clearing_an_error_gives_the_state_that_the_guest_is_in(cloud):
    for action, status in (("pause", "PAUSED"), ("os-stop", "SHUTOFF"), ("rescue", "RESCUE")):
        take(cloud.demo, server := make_server(cloud.demo), action)
        assert take(cloud.admin, server, "os-resetState", {"state": "error"}) == "ERROR"
        assert take(cloud.admin, server, "os-resetState", {"state": "active"}) == status
