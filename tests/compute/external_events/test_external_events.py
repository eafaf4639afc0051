"""Events from other services."""

from tests.compute.factories import attach, console, make_server
from tests.compute.helpers import COMPUTE
from tests.support.scenarios import id_in
from tests.volume.factories import make_volume

EVENTS = f"{COMPUTE}/os-server-external-events"


def test_each_event_is_acted_on_or_answered_as_failed(cloud):
    attach(cloud.demo, server := make_server(cloud.demo), volume := make_volume(cloud.demo))
    events = [
        {"server_uuid": id_in(server), "name": "network-changed"},
        {"server_uuid": id_in(server), "name": "volume-extended", "tag": id_in(volume)},
        {"server_uuid": id_in(server), "name": "volume-extended"},
        {"server_uuid": id_in(server), "name": "power-update", "tag": "POWER_OFF"},
        {"server_uuid": id_in(volume), "name": "network-changed"},
    ]
    cloud.admin.refused(400, "POST", EVENTS, "2.75", events=events)
    assert "grown" not in console(cloud.demo, server)
    reply = cloud.admin.send("POST", EVENTS, "2.76", events=events)
    assert reply.status_code == 207
    assert [each["code"] for each in reply.json()["events"]] == [200, 200, 400, 422, 404]
    assert "grown" in console(cloud.demo, server)
