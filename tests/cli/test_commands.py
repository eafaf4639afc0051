"""The `skerry` command's output and exit statuses."""

import json
import os
import socket
import stat
import subprocess
import sys

import pytest

from skerry.cli.demo.tour import leftovers
from skerry.node.credentials import MEMBER_CLOUD
from tests.compute.factories import await_console, make_server
from tests.image.factories import make_image
from tests.share.factories import allow, export_of, isolated, make_share
from tests.support.clients import User
from tests.support.scenarios import id_in


@pytest.fixture
def command(state_dir):
    def run(*arguments):
        environment = os.environ | {"SKERRY_STATE_DIR": str(state_dir)}
        program = [sys.executable, "-m", "skerry", *map(str, arguments)]
        return subprocess.run(program, env=environment, capture_output=True, text=True, timeout=120)

    return run


def member(skerry):
    return User(User.auth_of(skerry.state, MEMBER_CLOUD))


def one_line(done):
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    return line


def test_a_port_in_use_is_one_line(command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        line = one_line(command("up", "--simulate", "--listen", address))
    assert f"Cannot listen on {address}: Address already in use" in line


def test_a_state_directory_in_use_is_one_line(skerry, command):
    line = one_line(command("up", "--simulate", "--listen", "127.0.0.1:0"))
    assert "Another Skerry (process " in line
    assert member(skerry).http.get("/healthcheck").status_code == 200


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["up", "--set", "share.idle_server_secs=1"], "'share.idle_server_seconds'"),
        (["up", "--config", "/absent.toml"], "/absent.toml cannot be read"),
        (["up", "--profile", "big"], "'profile'"),
        (["up", "--set", "share.backends.alpha.driver=zfs"], "'zfs', which is not installed"),
        (["up", "--set", "database=postgresql:///x?host=/absent"], "database cannot be used"),
        (["check"], "There is no cloud in"),
        (["down"], "There is no cloud in"),
        (["adopt", "filer"], "There is no cloud in"),
    ],
)
def test_a_mistake_is_one_line(command, arguments, cause):
    listen = ["--listen", "127.0.0.1:0"] if arguments[0] == "up" else []
    assert cause in one_line(command(*arguments, *listen))


def test_a_simulated_cloud_is_never_started_as_a_real_one(skerry, command):
    skerry.stop()
    assert "is simulated" in one_line(command("up", "--listen", "127.0.0.1:0"))
    assert "carry no traffic" in one_line(command("net", "exec", "public", "--", "true"))


def test_secrets_are_private(skerry):
    for name in ("clouds.yaml", "skerry.db", "settings.json"):
        assert stat.S_IMODE((skerry.state.path / name).stat().st_mode) == 0o600


def test_check_reports_a_leak_and_a_loss(skerry, command):
    image_id = id_in(make_image(member(skerry)))
    disk = skerry.state.path / "images" / image_id
    stray = disk.rename(disk.with_stem("stray"))
    done = command("check", "--json")
    stray.rename(disk)
    found = {(each["problem"], each["subject"]) for each in json.loads(done.stdout)["findings"]}
    assert (done.returncode, found) == (1, {("leaked", "stray"), ("missing", image_id)})


@pytest.mark.root
def test_doctor_finds_this_machine_ready(command):
    done = command("doctor", "--profile", "lab")
    assert done.returncode == 0
    assert "ready      share back end delta" in done.stdout


@pytest.mark.slow
def test_down_stops_everything_and_up_restores_it(real_skerry, guest_image):
    user = member(real_skerry)
    allow(user, share := make_share(user, **isolated(user)), "10.0.0.0/24")
    url = f"nfs://{export_of(user, share).replace(':', '')}/note?version=4"
    network = user.get("/network/v2.0/networks", name="net")[0]["id"]
    (note := real_skerry.log.with_name("note")).write_text("kept")
    real_skerry.run("net", "exec", network, "--", "nfs-cp", note, url)
    server = make_server(user, imageRef=id_in(make_image(user, guest_image.read_bytes())))
    before = len(await_console(user, server, "GUEST-READY"))

    assert "'guest' shut down cleanly" in real_skerry.down()
    assert leftovers(real_skerry.state.path) == []
    assert real_skerry.run("check") == "Findings: none.\n"

    real_skerry.start()
    assert "GUEST-CLEAN" in await_console(user, server, "GUEST-READY", before)
    assert real_skerry.run("net", "exec", network, "--", "nfs-cat", url) == "kept"


@pytest.mark.slow
def test_net_exec_takes_an_address_and_passes_on_the_status(real_skerry, command):
    shown = command("net", "exec", "public", "--ip", "172.24.4.77", "--", "ip", "-4", "address")
    assert "172.24.4.77/24" in shown.stdout
    assert command("net", "exec", "public", "--", "false").returncode == 1
    assert "no network with the name" in one_line(command("net", "exec", "absent", "--", "true"))
    assert leftovers(real_skerry.state.path) == []
