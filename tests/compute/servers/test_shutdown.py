"""The graceful shutdown, as the API shows it. test_real_guests.py shows what it saves."""

import statistics
import time

import pytest

from skerry.cli.client import until
from skerry.compute.hooks import ComputeHooks
from tests.compute.factories import (
    SERVERS,
    actions,
    at_rest,
    make_server,
    root_volume,
    shutdowns,
    take,
)
from tests.image.factories import make_image
from tests.network.factories import make_subnet
from tests.support.clients import User
from tests.support.scenarios import id_in
from tests.volume.factories import make_volume

POWER_OFF_ACTIONS = {
    "os-stop": ({}, "SHUTOFF"),
    "rescue": ({}, "RESCUE"),
    "resize": ({"flavorRef": "1"}, "VERIFY_RESIZE"),
    "shelve": ({}, "SHELVED_OFFLOADED"),
    "migrate": ({}, "VERIFY_RESIZE"),
}
each_power_off_action = pytest.mark.parametrize("action", POWER_OFF_ACTIONS)
long_timeout = pytest.mark.settings(
    "compute.shutdown_timeout=3600", "compute.shutdown_retry_interval=0.05"
)


def ignore_power_button(cloud):
    cloud.fault("compute.press_power_button")


def last_shutdown(cloud, server, keys=("outcome", "reason", "signals")):
    shutdown = shutdowns(cloud.demo, server)[-1]
    return tuple(shutdown[key] for key in keys)


def stop_and_await_signal(cloud, server):
    cloud.demo.act(server, "os-stop")
    await_signal(cloud, server)


def await_signal(cloud, server):
    until(lambda: any(each["signals"] for each in shutdowns(cloud.demo, server)), "a signal")


def image_with_timeout(cloud, timeout):
    return make_image(cloud.demo, os_shutdown_timeout=timeout)


@each_power_off_action
def test_soft_is_the_default_and_hard_sends_no_signal(cloud, action):
    needed, status = POWER_OFF_ACTIONS[action]
    outcomes = {
        None: ("clean", None, 1),
        "soFt": ("clean", None, 1),
        "hard": ("forced", "hard", 0),
        "HARD": ("forced", "hard", 0),
    }
    for shutdown_type, outcome in outcomes.items():
        server = make_server(cloud.demo)
        body = needed | {"shutdown_type": shutdown_type} if shutdown_type else needed or None
        assert take(cloud.admin, server, action, body) == status
        assert last_shutdown(cloud, server) == outcome


@each_power_off_action
def test_any_other_shutdown_type_changes_nothing(cloud, action):
    before = cloud.demo.get(server := make_server(cloud.demo))
    for odd in ("gentle", "", " HARD", None, 1, True, ["HARD"], {}):
        body = {action: POWER_OFF_ACTIONS[action][0] | {"shutdown_type": odd}}
        assert "SOFT or HARD" in cloud.admin.refused(400, "POST", f"{server}/action", **body)
    for body in ("HARD", POWER_OFF_ACTIONS[action][0] | {"shutdown-type": "HARD"}):
        cloud.admin.refused(400, "POST", f"{server}/action", **{action: body})
    assert cloud.demo.get(server) == before
    assert [each["action"] for each in actions(cloud.demo, server)] == ["create"]


def test_every_other_way_of_powering_off_asks_too_and_delete_does_not(cloud):
    server = make_server(cloud.demo)
    take(cloud.demo, server, "reboot", {"type": "soft"})
    take(cloud.demo, server, "rebuild", {"imageRef": id_in(make_image(cloud.demo))})
    take(cloud.demo, server, "rescue")
    take(cloud.demo, server, "unrescue")
    take(cloud.demo, server, "resize", {"flavor_id": 1})
    take(cloud.demo, server, "revertResize")
    assert cloud.down() == ["Server 'guest' shut down cleanly."]
    cloud.restart()
    names = ["reboot", "rebuild", "rescue", "unrescue", "resize", "revertResize", "down"]
    told = [(each["action"], each["outcome"]) for each in shutdowns(cloud.demo, server)]
    assert told == [(name, "clean") for name in names]

    take(cloud.demo, server, "reboot", {"type": "HARD"})
    assert last_shutdown(cloud, server) == ("forced", "hard", 0)
    cloud.fault("compute.press_power_button", times=1)
    cloud.demo.remove(server)
    assert len(cloud.admin.get("/skerry/v1/faults")) == 1


@pytest.mark.settings("compute.shutdown_timeout=6", "compute.shutdown_retry_interval=2")
def test_a_deaf_guest_gets_a_signal_for_each_interval_and_is_then_forced(cloud):
    server = make_server(cloud.demo)
    ignore_power_button(cloud)
    assert take(cloud.demo, server, "os-stop") == "SHUTOFF"
    assert last_shutdown(cloud, server) == ("forced", "timeout", 3)
    assert 6 <= last_shutdown(cloud, server, ["seconds"])[0] < 30


@long_timeout
def test_a_guest_that_misses_signals_stops_at_the_first_that_it_hears(cloud):
    server = make_server(cloud.demo)
    cloud.fault("compute.press_power_button", times=3)
    take(cloud.demo, server, "os-stop")
    assert last_shutdown(cloud, server) == ("clean", None, 4)


@pytest.mark.settings("compute.shutdown_timeout=7")
def test_the_image_overrides_the_timeout_unless_its_value_is_no_number(cloud, caplog):
    timeouts = {"120": 120, "0.5": 0.5, "1e99": 86400} | dict.fromkeys(
        ["soon", "", "-1", "nan", "inf"], 7
    )
    for text, seconds in timeouts.items():
        caplog.clear()
        server = make_server(cloud.demo, imageRef=id_in(image_with_timeout(cloud, text)))
        take(cloud.demo, server, "os-stop")
        assert last_shutdown(cloud, server, ["timeout", "outcome"]) == (seconds, "clean")
        assert ("no number of seconds" in caplog.text) == (seconds == 7)


@long_timeout
def test_the_image_of_a_root_volume_sets_the_timeout_and_a_snapshot_hands_it_down(cloud):
    image = image_with_timeout(cloud, "0")
    made = {"source_type": "image", "uuid": id_in(image), "destination_type": "volume"}
    for root in (root_volume(cloud.demo, image), made | {"boot_index": 0, "volume_size": 1}):
        server = make_server(cloud.demo, block_device_mapping_v2=[root])
        assert take(cloud.demo, server, "shelve") == "SHELVED_OFFLOADED"
        assert last_shutdown(cloud, server) == ("forced", "timeout", 0)
    take(cloud.demo, server, "unshelve")
    take(cloud.demo, server, "createImage", {"name": "child"})
    assert (
        cloud.demo.get("/image/v2/images", name="child")["images"][0]["os_shutdown_timeout"] == "0"
    )


@pytest.mark.settings("compute.shutdown_timeout=0")
def test_a_timeout_of_zero_sends_no_signal(cloud):
    take(cloud.demo, server := make_server(cloud.demo), "os-stop")
    assert last_shutdown(cloud, server) == ("forced", "timeout", 0)


@long_timeout
@pytest.mark.parametrize(("action", "reason"), [("pause", "paused"), ("suspend", "suspended")])
def test_nothing_waits_for_a_guest_that_cannot_hear(cloud, action, reason):
    take(cloud.demo, server := make_server(cloud.demo), action)
    assert take(cloud.demo, server, "shelve") == "SHELVED_OFFLOADED"
    assert last_shutdown(cloud, server) == ("forced", reason, 0)


@long_timeout
def test_a_guest_that_is_paused_for_a_volume_keeps_its_chance(cloud):
    server = make_server(cloud.demo)
    ignore_power_button(cloud)
    stop_and_await_signal(cloud, server)
    with cloud.node.volumes.consumers[0].pause_writes(id_in(server)):
        (signals,) = last_shutdown(cloud, server, ["signals"])
        until(lambda: last_shutdown(cloud, server, ["signals"]) > (signals + 2,), "more signals")
    cloud.admin.clear_faults()
    at_rest(cloud.demo, server)
    assert last_shutdown(cloud, server, ["outcome"]) == ("clean",)


@long_timeout
def test_only_a_hard_stop_or_a_delete_cuts_the_wait_short(cloud):
    first, second = make_server(cloud.demo), make_server(cloud.demo)
    ignore_power_button(cloud)
    for server in (first, second):
        stop_and_await_signal(cloud, server)
    view = cloud.demo.get(first)
    assert (view["status"], view["OS-EXT-STS:task_state"]) == ("ACTIVE", "powering-off")
    assert "HARD" in cloud.demo.refused(409, "POST", f"{first}/action", **{"os-stop": None})
    cloud.demo.refused(409, "POST", f"{first}/action", pause=None)

    assert take(cloud.demo, first, "os-stop", {"shutdown_type": "HARD"}) == "SHUTOFF"
    told = [(each["outcome"], each["reason"]) for each in shutdowns(cloud.demo, first)]
    assert told == [("forced", "interrupted"), ("forced", "hard")]
    cloud.demo.remove(second)

    cloud.admin.clear_faults()  # A waiter that lived on would stop it.
    assert take(cloud.demo, first, "os-start") == "ACTIVE"
    cloud.run_periodic()
    assert cloud.demo.get(first)["status"] == "ACTIVE"


@long_timeout
def test_a_hard_reboot_cuts_a_soft_one_short(cloud):
    server = make_server(cloud.demo)
    ignore_power_button(cloud)
    cloud.demo.act(server, "reboot", {"type": "SOFT"})
    assert cloud.demo.get(server)["status"] == "REBOOT"
    assert take(cloud.demo, server, "reboot", {"type": "HARD"}) == "ACTIVE"


@pytest.mark.settings("compute.shutdown_timeout=8", "compute.shutdown_retry_interval=0.2")
@pytest.mark.slow
def test_the_deadline_survives_a_kill_and_the_action_is_closed(skerry):

    admin = User(User.auth_of(skerry.state, "skerry-admin"))
    server = make_server(admin)
    admin.post("/skerry/v1/faults", call="compute.press_power_button", fail=True)
    admin.act(server, "os-stop")
    (waiting,) = until(lambda: [s for s in shutdowns(admin, server) if s["signals"]], "a signal")
    skerry.stop(kill=True)
    killed = time.monotonic()
    until(lambda: time.monotonic() > killed + 8, "the deadline to pass")
    skerry.start()  # The fault is gone, so a wait that began again would end cleanly.
    assert at_rest(admin, server)["status"] == "SHUTOFF"
    (ended,) = shutdowns(admin, server)
    assert (ended["outcome"], ended["started_at"]) == ("forced", waiting["started_at"])
    assert ended["signals"] >= waiting["signals"]
    events = admin.get(f"{server}/os-instance-actions/{ended['request_id']}")["events"]
    assert [event["result"] for event in events] == ["Success", "Success"]


def test_the_action_record_tells_clean_from_forced(cloud):
    server = make_server(cloud.demo)
    take(cloud.demo, server, "os-stop")
    take(cloud.demo, server, "os-start")
    take(cloud.demo, server, "os-stop", {"shutdown_type": "HARD"})
    forced, started, clean, _ = actions(cloud.demo, server)
    assert (clean["message"], started["message"]) == ("The guest shut down cleanly.", None)
    assert forced["message"] == "The guest was forced off: a hard shutdown was asked for."
    for action, name in ((clean, "guest_shutdown_clean"), (forced, "guest_shutdown_forced")):
        events = cloud.demo.get(f"{server}/os-instance-actions/{action['request_id']}")["events"]
        assert [event["event"] for event in events] == [name, "compute_stop_instance"]
    cloud.stranger.refused(404, "GET", f"/skerry/v1/servers/{id_in(server)}/shutdowns")


@long_timeout
def test_a_guest_that_halts_itself_as_the_stop_arrives_is_simply_off(cloud):
    for tended_first in (False, True):
        server = make_server(cloud.demo, availability_zone="az1")
        with cloud.paused():
            cloud.node.compute.hypervisor("host1").press_power_button(id_in(server))
            if tended_first:
                ComputeHooks(cloud.node.compute).run_tasks()
            cloud.demo.act(server, "os-stop")
        assert at_rest(cloud.demo, server)["status"] == "SHUTOFF"
        assert last_shutdown(cloud, server) == ("clean", None, 0)
        assert cloud.demo.messages(id_in(server)) == []


@pytest.mark.slow
@pytest.mark.settings("compute.shutdown_timeout=3600", "network.quota.ports=-1")
def test_a_hundred_deaf_guests_do_not_slow_a_volume(cloud):
    def seconds_for_a_volume():
        times = []
        for _ in range(15):
            began = time.monotonic()
            volume = make_volume(cloud.demo)
            times.append(time.monotonic() - began)
            cloud.demo.remove(volume)
        return statistics.median(times)

    networks = [{"uuid": make_subnet(cloud.demo)["network_id"]}]
    make_server(cloud.demo, networks=networks, min_count=100)
    cloud.settle()
    servers = [f"{SERVERS}/{each['id']}" for each in cloud.demo.get(SERVERS)]
    alone = seconds_for_a_volume()
    ignore_power_button(cloud)
    for server in servers:
        cloud.demo.act(server, "os-stop")
    for server in servers:
        await_signal(cloud, server)
    beside = seconds_for_a_volume()
    print(f"A volume takes {alone:.3f} s alone and {beside:.3f} s beside {len(servers)} shutdowns.")
    assert [last_shutdown(cloud, server, ["outcome"]) for server in servers] == [("waiting",)] * 100
    assert beside < 3 * alone + 0.2
    for server in servers:
        cloud.demo.request("DELETE", server)
