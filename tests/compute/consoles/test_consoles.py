"""Consoles of simulated guests, whose serial port echoes and which have no screen."""

import os
import socket
import ssl
import threading
from contextlib import ExitStack, suppress
from urllib.parse import parse_qs, urlsplit

import httpx
import psutil
import pytest
from websockets.exceptions import ConnectionClosed

from skerry.cli import doctor_check
from skerry.cli.client import until
from skerry.cli.demo.process import SkerryProcess
from skerry.compute.consoles.novnc import NOVNC_PAGE
from skerry.compute.consoles.proxy import MAX_SESSIONS
from skerry.compute.consoles.tokens import authenticate_token
from skerry.compute.tables import CONSOLE_TOKENS
from skerry.core.errors import DriverError, Unauthenticated
from tests.compute.consoles.client import (
    TIMEOUT,
    echoes,
    open_console,
    read_until,
    reason_for_closing,
    refusal,
    serial_url,
    token_in,
    viewer_url,
    vnc_url,
)
from tests.compute.factories import at, make_server, take
from tests.http.test_serving import certify
from tests.image.factories import make_image
from tests.support.clients import User
from tests.support.openstack import OpenStack
from tests.support.scenarios import id_in
from tests.support.terminal import Terminal

VNC, SERIAL = {"os-getVNCConsole": {"type": "novnc"}}, {"os-getSerialConsole": {"type": "serial"}}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """One Skerry serves the tests that need a real WebSocket."""
    directory = tmp_path_factory.mktemp("consoles")
    (novnc := directory / "novnc").mkdir()
    (novnc / NOVNC_PAGE).write_text("<html>The viewer</html>")
    settings = [
        "log_level=debug",
        f"compute.console.novnc_dir={novnc}",
        "compute.console.allowed_origins=['Portal.example']",
    ]
    arguments = ["--simulate", *(word for each in settings for word in ("--set", each))]
    skerry = SkerryProcess(directory / "state", arguments)
    try:
        skerry.start()
        yield skerry
        assert "Traceback" not in skerry.log.read_text()
    finally:
        skerry.stop(kill=True)


@pytest.fixture(scope="module")
def user(served):
    return User(User.auth_of(served.state, "skerry"))


@pytest.fixture
def server(user, request):
    return make_server(user, name=request.node.name)


def test_a_console_needs_a_known_type_and_a_guest_that_is_on(cloud):
    user, server = cloud.demo, make_server(cloud.demo)
    action = f"{server}/action"
    assert user.post(action, **VNC)["type"] == "novnc"
    assert user.post(action, **SERIAL)["type"] == "serial"
    for name in (*VNC, *SERIAL):
        for body, cause in [
            ({"type": "xvpvnc"}, "xvpvnc"),
            ({}, "type"),
            ((VNC | SERIAL)[name] | {"port": 1}, "port"),
        ]:
            assert cause in user.refused(400, "POST", action, **{name: body})
    user.act(server, "lock")
    assert serial_url(user, server)
    user.act(server, "unlock")
    for change, undo, state in [
        ("pause", "unpause", None),
        ("rescue", "unrescue", None),
        ("os-stop", "os-start", "stopped"),
        ("suspend", "resume", "suspended"),
        ("shelve", "unshelve", "shelved_offloaded"),
    ]:
        take(user, server, change)
        for request in (VNC, SERIAL):
            if state:
                assert f"is {state}" in user.refused(409, "POST", action, **request)
            else:
                assert user.post(action, **request)["url"]
        take(user, server, undo)


def test_a_server_with_no_video_device_has_only_a_serial_console(cloud):
    image = make_image(cloud.demo, hw_video_model="none")
    server = make_server(cloud.demo, imageRef=id_in(image))
    assert "no video device" in cloud.demo.refused(400, "POST", f"{server}/action", **VNC)
    assert serial_url(cloud.demo, server)


def test_a_token_expires_and_is_then_removed(cloud_on_each_database):
    cloud = cloud_on_each_database
    token = token_in(serial_url(cloud.demo, server := make_server(cloud.demo)))
    cloud.restart()
    cloud.clock.advance(seconds=500)
    assert authenticate_token(cloud.node.compute, token) == (id_in(server), "serial")
    cloud.clock.advance(seconds=100)
    with pytest.raises(Unauthenticated, match="expired"):
        authenticate_token(cloud.node.compute, token)
    serial_url(cloud.demo, server)
    with cloud.node.db.read() as tx:
        assert CONSOLE_TOKENS.count(tx) == 1


@pytest.mark.settings("public_url=https://cloud.example/lab/")
def test_behind_a_proxy_the_urls_have_its_path(cloud):
    user = User(
        User.auth_of(cloud.state, "skerry") | {"auth_url": "http://127.0.0.1:5000/identity/v3"},
        cloud._transport,
    )
    server = make_server(user)
    assert serial_url(user, server).startswith("wss://cloud.example/lab/console/websocket?token=")
    page, _, query = viewer_url(user, server).partition("?")
    assert page == "https://cloud.example/lab/console/novnc/vnc_lite.html"
    assert parse_qs(query)["path"][0].startswith("lab/console/websocket?token=")


def test_every_byte_passes_in_order(user, server):
    sent = os.urandom(3 << 20)
    with open_console(serial_url(user, server), subprotocols=["binary", "base64"]) as console:
        assert console.subprotocol == "binary"
        console.send("é")  # Terminals in a browser send text.
        assert read_until(console, "é".encode()) == "é".encode()
        console.send(sent[:1000])
        sender = threading.Thread(target=console.send, args=[sent[1000:]])
        sender.start()
        assert read_until(console, sent[-32:]) == sent
        sender.join()


def test_only_a_console_token_opens_a_console(user, server):
    url = serial_url(user, server)
    base = url.partition("?")[0]
    for wrong in (base, f"{url}0", f"{base}?token=%ff%00", f"{base}?token=" + "0" * 64):
        assert refusal(wrong)[0] == 401
    assert refusal(f"{base}?token={user.http.headers['X-Auth-Token']}")[0] == 401
    for path in ("/console/other", "/compute/v2.1/servers", "/dashboard", "/"):
        assert refusal(url.replace("/console/websocket", path))[0] == 404
    as_user = {"X-Auth-Token": token_in(url)}
    assert user.http.get(server, headers=as_user).status_code == 401
    assert echoes(url)
    assert echoes(url)  # A page that is reloaded connects again.


def test_a_page_of_another_site_cannot_connect(user, server):
    url = serial_url(user, server)
    for origin in ("http://127.0.0.1:8080", "http://portal.example", "ws://127.0.0.1"):
        assert echoes(url, origin=origin)
    for origin, cause in [
        ("http://other.example", "names a host"),
        ("http://127.0.0.1.other.example", "names a host"),
        ("null", "names a host"),
        ("http://[", "not valid"),
        ("https://127.0.0.1", "TLS"),
    ]:
        status, message = refusal(url, origin=origin)
        assert (status, cause in message) == (403, True), origin


def test_a_session_ends_with_its_server_and_so_does_the_token(user, server):
    url = serial_url(user, server)
    with open_console(url) as console:
        take(user, server, "os-stop")
        assert "so it has no console" in reason_for_closing(console)
    with open_console(url) as console:
        assert "is stopped" in reason_for_closing(console)
    take(user, server, "os-start")
    with open_console(url) as console:
        console.send(b"on")
        read_until(console, b"on")
        user.remove(server)
        assert id_in(server) in reason_for_closing(console)
    assert refusal(url)[0] == 401


def test_a_simulated_guest_says_that_it_has_no_screen(user, server):
    with open_console(vnc_url(user, server)) as console:
        assert reason_for_closing(console) == "A simulated guest has no screen."


@pytest.mark.slow
def test_clients_that_read_nothing_hold_up_nobody_and_fill_no_memory(served, user, server):
    """There are more of them than threads for requests. Each offers 32 MiB, which is echoed."""

    def flood(console):
        with suppress(ConnectionClosed, OSError):
            for _ in range(512):
                console.send(bytes(1 << 16))
                sent[console] += 1

    def is_stalled():
        before = sum(sent.values())
        assert echoes(other)
        user.get(server)
        return all(sent.values()) and sum(sent.values()) == before

    url, other = serial_url(user, server), serial_url(user, make_server(user))
    with ExitStack() as stack:
        stalled = [
            stack.enter_context(open_console(url, max_queue=1, close_timeout=0))
            for _ in range(MAX_SESSIONS)
        ]
        sent = dict.fromkeys(stalled, 0)
        for console in stalled:
            stack.callback(console.socket.shutdown, socket.SHUT_RDWR)  # It ends the flood.
            threading.Thread(target=flood, args=[console], daemon=True).start()
        until(is_stalled, "the floods to stall")
        assert max(sent.values()) < 512
        with open_console(url) as console:
            assert f"has {MAX_SESSIONS} open consoles" in reason_for_closing(console)
    until(lambda: _has_room(url), "the sessions to be given up", 30)


def _has_room(url):
    with suppress(ConnectionClosed):
        return echoes(url)


def test_sessions_leave_no_descriptor_and_no_token_behind(served, user, server):
    process, url = psutil.Process(served._child.pid), serial_url(user, server)
    assert echoes(url)
    before = process.num_fds()
    for _ in range(20):
        assert echoes(url)
    until(lambda: process.num_fds() < before + 10, "the sessions' sockets to close", TIMEOUT)
    page = viewer_url(user, server)
    httpx.get(page, trust_env=False).raise_for_status()
    refusal(url, origin="http://other.example")
    assert f"serial console of server {id_in(server)} was opened" in served.log.read_text()
    for file in (served.log, *served.state.path.glob("skerry.db*")):
        for token in map(token_in, (url, page)):
            assert token.encode() not in file.read_bytes()


def test_novnc_is_served_from_its_directory_and_nothing_else_is(user, server):
    reply = user.http.get(viewer_url(user, server))
    assert (reply.text, reply.headers["Referrer-Policy"]) == (
        "<html>The viewer</html>",
        "no-referrer",
    )
    assert "connect-src 'self'" in reply.headers["Content-Security-Policy"]
    for path in ("novnc/%2e%2e/state/clouds.yaml", "novnc//etc/passwd", "novnc/", "websocket"):
        assert user.http.get(f"/console/{path}").status_code == 404


@pytest.mark.settings("compute.console.novnc_dir=/absent")
def test_a_missing_novnc_is_explained(cloud, settings, capsys):
    reply = cloud.demo.http.get(viewer_url(cloud.demo, make_server(cloud.demo)))
    assert (reply.status_code, "apt-get install novnc" in reply.text) == (503, True)
    doctor_check.doctor(cloud.state.path, None, settings, None, as_json=False)
    assert "noVNC is not installed in /absent" in capsys.readouterr().out


@pytest.mark.slow
def test_the_openstack_client_shows_both_urls(served, server):
    for flag, scheme in (("--novnc", "http"), ("--serial", "ws")):
        shown = OpenStack(served).json(f"console url show {flag} {id_in(server)}")
        assert urlsplit(shown["url"]).scheme == scheme


def test_the_command_passes_every_key_until_the_escape(served, server):
    with Terminal(served, "server", "console", id_in(server)) as terminal:
        terminal.expect(b"Press Ctrl-] to leave.\r\n")
        terminal.type(keys := "no echo é\x03\x04\x1a\r".encode())
        assert terminal.expect(b"\r") == keys
        terminal.type(b"\x1d")
        terminal.expect(b"The console is closed.")
        assert (terminal.exit_status(), terminal.is_restored()) == (0, True)


def test_the_command_says_why_it_ends(served, user, server):
    with Terminal(served, "server", "console", id_in(server)) as terminal:
        terminal.expect(b"Connected.")
        take(user, server, "os-stop")
        terminal.expect(b"so it has no console.")
        assert (terminal.exit_status(), terminal.is_restored()) == (1, True)
    with pytest.raises(DriverError, match="needs a terminal"):
        served.run("server", "console", id_in(server))


@pytest.mark.slow
def test_consoles_use_the_tls_of_the_api(start_skerry, tmp_path):
    skerry = start_skerry("--simulate", *(flags := certify(tmp_path)))
    user = User(User.auth_of(skerry.state, "skerry"))
    url, tls = serial_url(user, make_server(user)), ssl.create_default_context(cafile=flags[1])
    assert echoes(url, ssl=tls, origin="https://127.0.0.1")
    assert refusal(url, ssl=tls, origin="http://127.0.0.1")[0] == 403
    with Terminal(skerry, "server", "console", "guest") as terminal:
        terminal.expect(b"Connected.")
        terminal.type(b"secure")
        terminal.expect(b"secure")
        skerry.stop()
        terminal.exit_status()
        assert terminal.is_restored()


def test_one_route_gives_each_console_and_an_administrator_looks_its_token_up(cloud):
    user, server = at(cloud.demo, "2.6"), make_server(cloud.demo)
    path = f"{server}/remote-consoles"
    assert "vnc" in user.post(path, remote_console={"protocol": "vnc", "type": "novnc"})["url"]
    for protocol, kind in (("spice", "spice-html5"), ("mks", "webmks"), ("vnc", "serial")):
        asked = {"protocol": protocol, "type": kind}
        assert "unavailable" in user.refused(400, "POST", path, "latest", remote_console=asked)
    user.refused(404, "POST", f"{server}/action", **{"os-getVNCConsole": {"type": "novnc"}})
    url = user.post(path, remote_console={"protocol": "serial", "type": "serial"})["url"]
    token = f"/compute/v2.1/os-console-auth-tokens/{url.partition('token=')[2]}"
    assert at(cloud.admin, "2.31").get(token)["instance_uuid"] == id_in(server)
    cloud.admin.refused(404, "GET", f"{token}x", "2.31")
