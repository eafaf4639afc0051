"""Which actions each state allows, how it is shown, and what a failed action leaves."""

import pytest

from tests.compute.factories import (
    SERVERS,
    actions,
    make_server,
    take,
)
from tests.compute.helpers import (
    ACTION_BODIES,
    HOST,
    MIGRATIONS,
    guest_inventory,
    ram_used,
)
from tests.image.factories import make_image
from tests.support.scenarios import id_in

ALL_ACTIONS = [
    "os-stop",
    "os-start",
    "reboot",
    "pause",
    "unpause",
    "suspend",
    "resume",
    "rescue",
    "unrescue",
    "resize",
    "migrate",
    "confirmResize",
    "revertResize",
    "shelve",
    "shelveOffload",
    "unshelve",
    "createImage",
    "rebuild",
]
ALLOWED_AFTER = {
    "os-stop": ["os-start", "rescue", "resize", "migrate", "shelve", "createImage", "rebuild"],
    "pause": ["unpause", "shelve", "createImage"],
    "suspend": ["resume", "shelve", "createImage"],
    "rescue": ["unrescue"],
    "resize": ["confirmResize", "revertResize"],
    "shelve": ["unshelve"],
}


@pytest.mark.parametrize("first", ALLOWED_AFTER)
def test_a_state_refuses_the_actions_that_nova_does(cloud, first):
    take(cloud.demo, server := make_server(cloud.demo), first, ACTION_BODIES.get(first))
    before = cloud.demo.get(server)
    for action in set(ALL_ACTIONS) - set(ALLOWED_AFTER[first]):
        text = cloud.admin.refused(
            409, "POST", f"{server}/action", **{action: ACTION_BODIES.get(action)}
        )
        assert before["OS-EXT-STS:vm_state"] in text
    assert cloud.demo.get(server) == before


def test_each_state_has_its_status_and_power_and_can_be_listed_by_it(cloud_on_each_database):
    user = cloud_on_each_database.demo
    server = make_server(user)
    steps = (
        "pause PAUSED 3,unpause ACTIVE 1,suspend SUSPENDED 7,resume ACTIVE 1,os-stop SHUTOFF 4,"
        "rescue RESCUE 1,unrescue ACTIVE 1,resize VERIFY_RESIZE 1,confirmResize ACTIVE 1,"
        "shelve SHELVED_OFFLOADED 4,unshelve ACTIVE 1"
    )
    for action, status, power in map(str.split, steps.split(",")):
        assert take(user, server, action, ACTION_BODIES.get(action)) == status
        (listed,) = user.get(f"{SERVERS}/detail", status=status, name="^gu.st$", ip="10.0")
        assert listed["OS-EXT-STS:power_state"] == int(power)
        assert user.get(SERVERS, status="error") == []


@pytest.mark.parametrize("call", ["compute.prepare", "compute.start"])
@pytest.mark.parametrize("action", ["resize", "rebuild", "rescue"])
def test_a_failed_change_leaves_the_server_running_as_it_was(cloud, action, call):
    before = cloud.admin.get(server := make_server(cloud.demo))
    body = (
        {"imageRef": id_in(make_image(cloud.demo))}
        if action == "rebuild"
        else ACTION_BODIES.get(action)
    )
    cloud.fault(call, times=1)
    assert take(cloud.demo, server, action, body) == "ACTIVE"
    after = cloud.admin.get(server)
    assert [after[key] for key in ("flavor", "image", HOST)] == [
        before[key] for key in ("flavor", "image", HOST)
    ]
    assert "injected fault" in actions(cloud.demo, server)[0]["message"]
    assert "injected fault" in cloud.demo.messages(id_in(server))[0]
    assert (ram_used(cloud), len(guest_inventory(cloud))) == (256, 2)
    assert [each["status"] for each in cloud.admin.get(MIGRATIONS)] == ["error"] * (
        action == "resize"
    )
