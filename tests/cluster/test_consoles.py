"""Any node serves the console of any guest."""

import os
import threading

import psutil
import pytest

from skerry.cli.client import until
from tests.compute.consoles.client import (
    echoes,
    open_console,
    read_until,
    reason_for_closing,
    serial_url,
    vnc_url,
)
from tests.compute.factories import make_server

pytestmark = pytest.mark.slow


def test_a_console_is_reached_through_another_node(pair):
    near, far = pair
    server = make_server(near.demo, availability_zone=far.zone)
    url = serial_url(near.demo, server)
    ports = [str(node.demo.http.base_url.port) for node in pair]
    assert echoes(url.replace(f":{ports[0]}/", f":{ports[1]}/"))  # A token holds on every node.
    with open_console(vnc_url(near.demo, server)) as console:
        assert reason_for_closing(console) == "A simulated guest has no screen."

    def peer_connections():
        connections = psutil.Process(far._child.pid).net_connections()
        return [each for each in connections if each.raddr and each.laddr.port == peer_port]

    peer_port, sent = int(far.address.rpartition(":")[2]), os.urandom(3 << 20)
    with open_console(url) as console:
        sender = threading.Thread(target=console.send, args=[sent])
        sender.start()
        assert read_until(console, sent[-32:]) == sent
        sender.join()
        assert peer_connections()
    until(lambda: not peer_connections(), "the guest's node to end the session")

    with open_console(url) as console:
        console.send(b"here")
        read_until(console, b"here")
        far.stop(kill=True)
        reason_for_closing(console)
    near.sees(n2="down")
    request = {"os-getSerialConsole": {"type": "serial"}}
    assert "n2" in near.demo.refused(503, "POST", f"{server}/action", **request)
    with open_console(url) as console:
        assert reason_for_closing(console) == "The node n2 is down."
    far.start()
    near.sees(n2="up")
    assert echoes(url)
