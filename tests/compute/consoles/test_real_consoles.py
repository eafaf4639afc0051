"""A browser at a real guest's screen, and a terminal at its serial port."""

import subprocess

import pytest
from playwright.sync_api import expect

from skerry.cli.client import until
from skerry.compute.drivers.qemu import serial_port
from skerry.compute.drivers.qemu.qmp import Monitor
from tests.compute.consoles.client import (
    SERIAL_SHELL,
    open_console,
    reason_for_closing,
    serial_url,
    viewer_url,
)
from tests.compute.factories import await_console, console, make_server, take
from tests.dashboard.browsing import chromium
from tests.image.factories import make_image
from tests.support.clients import User
from tests.support.scenarios import id_in
from tests.support.terminal import Terminal

pytestmark = [
    pytest.mark.slow,
    pytest.mark.settings(
        "compute.hosts.host2.driver=libvirt",
        *(f"compute.hosts.host{n}.ram_mib=2048" for n in (1, 2)),
    ),
]

# The screen turns blue, and green once a line has been typed. The line goes to the console log.
PROMPT = r"""
(exec </dev/tty1 >/dev/tty1
 printf '\033[44m\033[2J\033[HType a line: '
 read line
 echo "TYPED <$line>" >/dev/console
 printf '\033[42m\033[2J\033[HYou typed: %s' "$line") &
"""
# Whether the middle of noVNC's canvas has more of this colour (0 to 2) than of the other two.
SHOWS_COLOUR = """channel => {
    const canvas = document.querySelector("canvas");
    const [width, height] = [canvas.width >> 1, canvas.height >> 1];
    const pixel = canvas.getContext("2d").getImageData(width, height, 1, 1).data;
    return [0, 1, 2].every(each => (pixel[each] > 100) == (each == channel));
}"""
GREEN, BLUE = 1, 2


@pytest.mark.parametrize(
    "zone", ["az1", pytest.param("az2", marks=pytest.mark.extended)], ids=["qemu", "libvirt"]
)
def test_a_person_uses_a_guests_screen_and_serial_port(real_skerry, guest_image, tmp_path, zone):
    user = User(User.auth_of(real_skerry.state, "skerry"))
    image = id_in(make_image(user, guest_image.read_bytes()))
    server = make_server(user, PROMPT + SERIAL_SHELL, imageRef=image, availability_zone=zone)
    await_console(user, server, "GUEST-READY")

    with chromium() as browser:
        page = browser.new_page(viewport={"width": 800, "height": 500})
        page.goto(viewer_url(user, server))
        expect(page.locator("#status")).to_contain_text("Connected")
        until(lambda: page.evaluate(SHOWS_COLOUR, BLUE), "the prompt to show", 60)
        page.locator("canvas").click()
        page.keyboard.type("typed in a browser 42\n", delay=30)
        try:
            until(lambda: page.evaluate(SHOWS_COLOUR, GREEN), "the answer to show", 60)
        finally:
            page.screenshot(path=tmp_path / "screen.png")
        assert "TYPED <typed in a browser 42>" in console(user, server)

        for number in (6, 7):  # The port is free again after the first session.
            with Terminal(real_skerry, "server", "console", "guest") as terminal:
                terminal.expect(b"Connected.")
                terminal.type(b"echo SUM-$((%d * 7))\r" % number)
                terminal.expect(b"SUM-%d" % (number * 7))
                with open_console(serial_url(user, server)) as second:
                    assert "in use" in reason_for_closing(second)
                terminal.type(b"\x1d")
                assert terminal.exit_status() == 0
        await_console(user, server, "SUM-49")  # The log goes on while the console is in use.

        take(user, server, "os-stop", {"shutdown_type": "HARD"})
        expect(page.locator("#status")).to_contain_text("isconnected")


@pytest.mark.settings("compute.console.novnc_dir=/absent")
def test_without_novnc_no_url_of_a_screen_is_given(real_cloud):
    user, request = real_cloud.demo, {"os-getVNCConsole": {"type": "novnc"}}
    server = make_server(user)
    assert "apt-get install novnc" in user.refused(503, "POST", f"{server}/action", **request)
    assert serial_url(user, server)
    user.remove(server)


@pytest.fixture
def monitor(tmp_path):
    """The monitor of a QEMU that runs no guest."""
    command = [
        *("qemu-system-x86_64", "-S", "-nodefaults", "-display", "none"),
        *("-chardev", "ringbuf,id=console", "-serial", "chardev:console"),
        *("-qmp", "unix:qmp,server=on,wait=off"),
    ]
    monitor = Monitor("guest")
    with subprocess.Popen(command, cwd=tmp_path) as qemu:
        try:
            until(lambda: monitor.connect(tmp_path / "qmp"), "QEMU to listen")
            yield monitor
        finally:
            monitor.close()
            qemu.kill()


def test_what_a_guest_prints_while_its_log_is_saved_is_kept_as_its_console_opens(monitor):
    log = []

    def write_to_port(letter):
        monitor.execute("human-monitor-command", {"command-line": f"o /b 0x3f8 {ord(letter)}"})

    def record(output):
        log.append(output)
        if output == b"a":
            write_to_port("b")

    write_to_port("a")
    with serial_port.connected(monitor, record):
        write_to_port("c")
    write_to_port("d")
    assert b"".join(log) + serial_port.read_ring(monitor) == b"abcd"
