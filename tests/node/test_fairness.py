"""One project's load, or one back end's fault, stalls no other."""

import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from skerry.cli.client import Refused, until
from skerry.compute import hooks
from skerry.compute.drivers.simulated import SimulatedHypervisor
from skerry.core.errors import DriverError
from skerry.dashboard.paths import ROOT
from skerry.host import daemons
from skerry.node.periodic import periodic_tasks
from tests.compute.factories import at_rest, make_server, shutdowns, take
from tests.image.factories import make_image
from tests.network.factories import make_subnet
from tests.share import factories as shares
from tests.share.file_clients import client_on_network, server_processes
from tests.support.scenarios import id_in
from tests.volume.factories import VOLUMES, connect, extras, make_volume, request_volume

NO_QUOTAS = ("volume.quota.volumes=-1", "volume.quota.gigabytes=-1")
FEW_THREADS = ("work.threads_per_project=2", "work.threads_per_backend=3")


def step_threads():
    return sum(thread.name.startswith("step_") for thread in threading.enumerate())


def test_writes_go_on_while_replies_wait_for_slow_attaches(cloud):
    slow, other = cloud.demo, cloud.stranger
    volumes = [make_volume(slow) for _ in range(6)]
    with ThreadPoolExecutor(len(volumes)) as clients:
        with cloud.hanging("volume.connect", times=len(volumes)):
            attaches = [clients.submit(connect, slow, volume) for volume in volumes]
            cloud.await_faults()
            for user in (slow, other):
                connect(user, make_volume(user))
            assert not any(attach.done() for attach in attaches)
        for attach in attaches:
            attach.result()


@pytest.mark.settings(*NO_QUOTAS, *FEW_THREADS)
def test_a_hung_back_end_holds_only_its_own_share_of_threads(cloud):
    before, user = step_threads(), cloud.demo
    with cloud.hanging("volume.create", backend="alpha"):
        stuck = [request_volume(user, availability_zone="az1") for _ in range(40)]
        for each in (user, cloud.stranger):
            each.remove(make_volume(each, availability_zone="az2"))
        assert {user.get(each)["status"] for each in stuck} == {"creating"}
        assert step_threads() - before < 10
    for each in stuck:
        user.wait(each, "available")


@pytest.mark.settings(*FEW_THREADS)
def test_a_project_gets_its_turn_on_a_back_end_that_others_have_filled(cloud):
    greedy = [cloud.demo, cloud.new_user("member")]
    with cloud.hanging("volume.create", times=3):
        for user in greedy * 4:
            request_volume(user, availability_zone="az1")
        cloud.await_faults()
        make_volume(cloud.stranger, availability_zone="az1")


@pytest.mark.parametrize("count", [20, pytest.param(300, marks=pytest.mark.extended)])
@pytest.mark.settings(*NO_QUOTAS, *FEW_THREADS)
def test_creates_that_wait_for_one_image_hold_no_thread(cloud, count):
    user = cloud.demo
    wanted = {"imageRef": id_in(make_image(user)), "availability_zone": "az1"}
    with cloud.hanging("volume.write_image", times=1):
        volumes = [request_volume(user, **wanted) for _ in range(count)]
        cloud.await_faults()
        make_volume(user, availability_zone="az1")
    cloud.settle()
    assert {each["status"] for each in user.get(f"{VOLUMES}/detail")} == {"available"}
    routes = [extras(user, volume)["image_route"] for volume in volumes]
    assert sorted(routes) == ["cache"] * (count - 1) + ["conversion"]


@pytest.mark.settings(*FEW_THREADS, "compute.shutdown_timeout=3600")
def test_guests_that_ignore_a_shutdown_hold_no_thread(cloud):
    user = cloud.demo
    wanted = {"networks": [{"uuid": make_subnet(user)["network_id"]}], "availability_zone": "az1"}
    deaf = [make_server(user, **wanted) for _ in range(6)]
    cloud.fault("compute.press_power_button")
    for server in deaf:
        user.act(server, "os-stop")
    until(lambda: all(shutdowns(user, each) for each in deaf), "every guest to be asked")
    assert take(user, make_server(user, **wanted), "pause") == "PAUSED"
    assert {shutdowns(user, each)[0]["outcome"] for each in deaf} == {"waiting"}
    cloud.faults.clear()
    assert {at_rest(user, each)["status"] for each in deaf} == {"SHUTOFF"}
    assert {shutdowns(user, each)[0]["outcome"] for each in deaf} == {"clean"}


@pytest.mark.settings("work.wait_timeout=1")
def test_a_wait_for_another_operation_ends_and_says_what_it_was_for(cloud):
    user = cloud.demo
    wanted = {"imageRef": id_in(make_image(user)), "availability_zone": "az1"}
    with cloud.hanging("volume.write_image", times=1):
        first = request_volume(user, **wanted)
        cloud.await_faults()
        with pytest.raises(Refused, match="Waited 1 seconds in vain for other work on image"):
            make_volume(user, **wanted)
    user.wait(first, "available")


def test_pages_that_wait_for_a_guest_hold_up_no_other_project(cloud, monkeypatch):
    server, answered, waiting = make_server(cloud.demo), threading.Event(), []

    def console(*_):
        waiting.append(1)
        answered.wait(60)
        return b""

    monkeypatch.setattr(SimulatedHypervisor, "console", console)

    def page(user, path):
        cookie = f"skerry_session5000={user.http.headers['X-Auth-Token']}"
        return user.http.get(f"{ROOT}/{path}", headers={"Cookie": cookie}).status_code

    with ThreadPoolExecutor(10) as clients:
        path = f"servers/{id_in(server)}/console"
        pages = [clients.submit(page, cloud.demo, path) for _ in range(10)]
        until(lambda: len(waiting) == 4, "the project's threads to be taken", 30)
        assert page(cloud.stranger, "servers") == 200
        assert not any(each.done() for each in pages)
        answered.set()
    assert {each.result() for each in pages} == {200}


def test_a_guest_that_does_not_answer_neither_holds_up_the_start_nor_is_ended(cloud, monkeypatch):
    silent, other = make_server(cloud.demo), make_server(cloud.stranger)
    power, given_up = SimulatedHypervisor.power, threading.Event()

    def hypervisor():
        return cloud.node.compute.hypervisor(cloud.admin.get(silent)["OS-EXT-SRV-ATTR:host"])

    def hung(driver, guest_id):
        if guest_id != id_in(silent):
            return power(driver, guest_id)
        assert given_up.wait(60)
        raise DriverError("QEMU did not answer.")

    hypervisor().pause(id_in(silent))  # As for a snapshot that the stop cuts short.
    with monkeypatch.context() as patch:
        patch.setattr(hooks, "_ANSWER_SECONDS", 1)
        patch.setattr(SimulatedHypervisor, "power", hung)
        cloud.restart()
        assert take(cloud.stranger, other, "pause") == "PAUSED"
        given_up.set()
        cloud.run_periodic()
    cloud.run_periodic()
    assert cloud.demo.get(silent)["status"] == "ACTIVE"
    assert hypervisor().power(id_in(silent)) == "running"


def test_a_frozen_ganesha_does_not_keep_another_from_being_restarted(real_cloud):
    one, other = real_cloud.demo, real_cloud.stranger
    frozen_share = shares.make_share(one)
    (frozen,) = server_processes(real_cloud, "ganesha.nfsd")
    share = shares.make_share(other)
    (killed,) = set(server_processes(real_cloud, "ganesha.nfsd")) - {frozen}
    with client_on_network(real_cloud) as host, periodic_tasks(real_cloud.node):
        shares.allow(other, share, host.ip)
        host.write(export := shares.export_of(other, share), "note", "kept")
        frozen.suspend()
        try:
            shares.request_rule(one, frozen_share, host.ip)
            time.sleep(3)  # Upkeep has come to the frozen server by now.
            killed.kill()
            daemons.terminate([killed])
            until(lambda: host.access(export), "the other server to be back", 20)
            assert one.get(frozen_share)["access_rules_status"] == "syncing"
        finally:
            frozen.resume()
        real_cloud.settle()
        assert host.read(export, "note") == "kept"
        assert host.access(shares.export_of(one, frozen_share)) == "rw"


def test_slow_calls_in_a_transaction_fail_a_test(cloud, slow_calls_report):
    with cloud.node.db.write() as tx:
        subprocess.run(["true"], check=True)
        assert slow_calls_report.read_text() == ""  # It has not begun.
        assert tx.connection
        subprocess.run(["true"], check=True)
    assert "subprocess.Popen in a write transaction" in slow_calls_report.read_text()
    slow_calls_report.write_text("")
