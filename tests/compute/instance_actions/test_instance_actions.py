"""Paging a server's actions, and who sees what of their events."""

from tests.compute.factories import at, make_server, take


def test_actions_are_paged_and_filtered_by_time(cloud):
    user, server = at(cloud.demo, "2.66"), make_server(cloud.demo)
    path, moment = f"{server}/os-instance-actions", cloud.clock.now().isoformat()
    take(user, server, "pause")
    take(user, server, "unpause")
    first = user.get(path, limit=2)
    pages = [
        first["instanceActions"],
        user.get(first["links"][0]["href"]),
        *(user.get(path, **{f"changes-{side}": moment}) for side in ("since", "before")),
    ]
    assert [[each["action"] for each in page] for page in pages] == [
        ["unpause", "pause"],
        ["create"],
    ] * 2


def test_only_an_administrator_sees_an_events_host_and_details(cloud):
    user, server = at(cloud.demo, "2.84"), make_server(cloud.demo, availability_zone="az2")
    cloud.fault("compute.pause", times=1)
    take(user, server, "pause")
    for action in user.get(path := f"{server}/os-instance-actions"):
        (own,), (full,) = (
            caller.get(f"{path}/{action['request_id']}")["events"]
            for caller in (user, at(cloud.admin, "2.84"))
        )
        assert full.keys() - own.keys() == {"host", "details", "traceback"}
        assert (full["host"], full["details"]) == ("host2", action["message"])
        assert own["hostId"] == user.get(server)["hostId"]
