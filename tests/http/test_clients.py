"""Slow, stalled and vanishing clients, on real sockets."""

import asyncio
import socket
from contextlib import ExitStack, closing

import falcon.testing
import psutil
import pytest

from skerry.cli.client import until
from skerry.http import app
from skerry.node import api
from skerry.node.credentials import MEMBER_CLOUD
from tests.image.factories import IMAGES, make_image, upload

MIB = 2**20


@pytest.fixture
def user(skerry):
    return skerry.client(MEMBER_CLOUD)


@pytest.fixture
def begin(user):
    """Send the start of a request, and leave its connection open."""

    def send(line, *headers, body=b""):
        url = user.http.base_url
        connection = stack.enter_context(socket.create_connection((url.host, url.port), timeout=60))
        token = f"X-Auth-Token: {user.http.headers['X-Auth-Token']}"
        head = "\r\n".join([f"{line} HTTP/1.1", "Host: test", token, *headers, "", ""])
        connection.sendall(head.encode() + body)
        return connection

    with ExitStack() as stack:
        yield send


def begin_upload(user, begin, *headers, body):
    image = user.post(IMAGES, disk_format="raw", container_format="bare")
    path = f"{IMAGES}/{image['id']}"
    return path, begin(
        f"PUT {path}/file", "Content-Type: application/octet-stream", *headers, body=body
    )


def resident_mib(skerry):
    pid = (skerry.state.path / "lock").read_text().split()[0]
    return psutil.Process(int(pid)).memory_info().rss / MIB


@pytest.mark.parametrize(
    ("header", "body"),
    [
        (f"Content-Length: {8 * MIB}", bytes(3 * MIB)),
        ("Transfer-Encoding: chunked", b"300000\r\n" + bytes(3 * MIB) + b"\r\n"),
    ],
    ids=["sized", "chunked"],
)
def test_an_upload_that_breaks_off_leaves_nothing(skerry, user, begin, header, body):
    path, connection = begin_upload(user, begin, header, body=body)
    user.wait(path, "saving")
    connection.close()
    user.wait(path, "queued")
    assert list((skerry.state.path / "images").iterdir()) == []
    assert upload(user, path, b"whole").status_code == 204


def test_an_upload_that_a_crash_ends_leaves_nothing(skerry, user, begin):
    path, _ = begin_upload(user, begin, f"Content-Length: {8 * MIB}", body=bytes(3 * MIB))
    until(lambda: any(f.stat().st_size for f in skerry.state.path.glob("images/*")), "data")
    skerry.stop(kill=True)
    skerry.start()
    assert user.get(path)["status"] == "queued"
    assert list((skerry.state.path / "images").iterdir()) == []


def test_stalled_clients_delay_nobody_and_hold_little_memory(skerry, user, begin):
    large = make_image(user, bytes(128 * MIB))
    before = resident_mib(skerry)
    for _ in range(12):  # More of each than there are threads.
        user.wait(begin_upload(user, begin, "Content-Length: 99", body=b"x")[0], "saving")
        assert begin(f"GET {large}/file").recv(12) == b"HTTP/1.1 200"
        begin(f"POST {IMAGES}", "Content-Length: 99", body=b"{")
        begin("POST /identity/v3/auth/tokens", "Content-Length: 99", body=b"{")
    other = skerry.client(MEMBER_CLOUD)
    assert other.request("GET", f"{make_image(other, b'small')}/file").content == b"small"
    assert resident_mib(skerry) - before < 128  # All twelve together hold less than one image.


def test_a_body_that_stops_coming_is_given_up(cloud, monkeypatch):
    async def silence():
        await asyncio.Event().wait()

    async def send(event):
        sent.append(event)

    monkeypatch.setattr(app, "_TIMEOUT_SECONDS", 0.05)
    image = cloud.demo.post(IMAGES, disk_format="raw", container_format="bare")
    headers = {"Content-Type": "application/octet-stream", "Content-Length": "9"}
    headers["X-Auth-Token"] = cloud.demo.http.headers["X-Auth-Token"]
    sent, path = [], f"{IMAGES}/{image['id']}"
    scope = falcon.testing.create_scope(f"{path}/file", method="PUT", headers=headers)
    with closing(api.application(cloud.node)) as application:
        asyncio.run(application(scope, silence, send))
    assert (sent[0]["status"], b"None of the body came" in sent[1]["body"]) == (400, True)
    assert cloud.demo.get(path)["status"] == "queued"


@pytest.mark.settings("image.max_size_gib=1")
def test_what_is_declared_too_large_is_refused_before_it_is_sent(user, begin):
    assert begin(f"POST {IMAGES}", f"Content-Length: {2 * MIB}").recv(12) == b"HTTP/1.1 413"
    path, connection = begin_upload(user, begin, f"Content-Length: {2**31}", body=b"")
    assert connection.recv(12) == b"HTTP/1.1 413"
    assert user.get(path)["status"] == "queued"
    endless = b"200000\r\n" + b" " * (2 * MIB) + b"\r\n"
    chunked = begin(f"POST {IMAGES}", "Transfer-Encoding: chunked", body=endless[: MIB + 100])
    assert chunked.recv(12) == b"HTTP/1.1 413"
