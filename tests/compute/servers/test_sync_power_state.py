"""What happens to guests across a restart of Skerry or a reboot of the machine."""

from tests.compute.factories import (
    actions,
    make_server,
    take,
)
from tests.compute.helpers import (
    ACTION_BODIES,
    end_guest_processes,
)
from tests.support.scenarios import id_in


def test_after_a_reboot_of_the_machine_each_server_is_as_near_to_what_it_was_as_can_be(cloud):
    expected = {
        None: "ACTIVE",
        "os-stop": "SHUTOFF",
        "pause": "SHUTOFF",
        "suspend": "SUSPENDED",
        "rescue": "RESCUE",
        "resize": "VERIFY_RESIZE",
    }
    servers = {action: make_server(cloud.demo) for action in expected}
    for action in filter(None, expected):
        take(cloud.demo, servers[action], action, ACTION_BODIES.get(action))
    busy = make_server(cloud.demo)
    with cloud.paused():
        cloud.demo.act(busy, "createImage", {"name": "copy"})
        end_guest_processes(cloud)
    cloud.settle()
    cloud.run_periodic()
    assert {action: cloud.demo.get(servers[action])["status"] for action in expected} == expected
    assert cloud.demo.get(busy)["status"] == "ACTIVE"
    assert take(cloud.demo, servers["pause"], "os-start") == "ACTIVE"


def test_a_guest_that_was_being_paused_runs_again_after_a_restart(cloud):
    server_id = id_in(make_server(cloud.demo, availability_zone="az1"))
    cloud.node.compute.hypervisor("host1").pause(server_id)
    cloud.restart()
    assert cloud.node.compute.hypervisor("host1").power(server_id) == "running"


def test_the_end_of_an_earlier_boot_does_not_stop_a_later_one(cloud):
    server = make_server(cloud.demo, availability_zone="az1")
    hypervisor = cloud.node.compute.hypervisor("host1")
    hypervisor.press_power_button(id_in(server))

    def answer_late(guest_id):
        del hypervisor.power
        halted = hypervisor.power(guest_id)
        take(cloud.demo, server, "reboot", {"type": "HARD"})
        return halted

    hypervisor.power = answer_late
    cloud.run_periodic()
    assert [each["action"] for each in actions(cloud.demo, server)] == ["reboot", "create"]
    assert cloud.demo.get(server)["status"] == "ACTIVE"
