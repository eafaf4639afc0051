"""Calls between nodes: their values, errors, streams and transport."""

import ssl
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest

from skerry.cli.client import until
from skerry.cluster import key
from skerry.cluster.rpc_listener import RpcListener
from skerry.core.errors import DriverError, Unavailable
from skerry.host import streams
from skerry.host.machine import SENDER_TARGET, Machine
from skerry.host.rpc import client, server, transport
from skerry.share.drivers.protocol import Share, WouldLoseData
from tests.support.ports import free_address


class Example:
    def __init__(self):
        self.holding = threading.Event()

    def place(self, share: Share, below: Path, *, times: int = 1) -> Path:
        return below / (share.pool * times)

    def refuse(self) -> None:
        raise WouldLoseData("It holds too much.")

    def break_off(self) -> Iterator[bytes]:
        yield b"half"
        raise DriverError("The disk failed.")

    def hold(self) -> AbstractContextManager[None]:
        return self._held()

    @contextmanager
    def _held(self):
        self.holding.set()
        try:
            yield
        finally:
            self.holding.clear()


def machine_with_a_key(directory):
    directory.mkdir()
    (machine := Machine(directory)).key_file.write_text(key._generate())
    return machine


@pytest.fixture
def peer(tmp_path):
    def require_up(caller):
        if peer.is_caller_down:
            raise Unavailable("The caller is down.")

    peer = SimpleNamespace(
        machine=machine_with_a_key(tmp_path / "peer"),
        own=SimpleNamespace(address=free_address()),
        rpc=server.RpcServer("peer", require_up),
        example=Example(),
        is_caller_down=False,
    )
    peer.rpc.export("example", peer.example)
    peer.rpc.export(SENDER_TARGET, streams.Sender())
    with RpcListener(peer).serving():
        yield peer


def example_on(peer, key_file=None, target="example", dialled=None, kind=Example):
    def connect():
        made = transport.dial(
            peer.own.address, key_file or peer.machine.key_file, transport.time_limit(30)
        )
        (dialled if dialled is not None else []).append(made)
        return made

    return client.proxy([kind], partial(client.call, connect, target))


def test_values_and_errors_keep_their_types(peer):
    example = example_on(peer)
    assert example.place(Share("id", "p", "NFS", 1), Path("/a"), times=2) == Path("/a/pp")
    with pytest.raises(WouldLoseData, match="holds too much"):
        example.refuse()
    with pytest.raises(Unavailable, match="has no other"):
        example_on(peer, target="other").refuse()


def test_an_implementation_may_name_its_parameters_as_it_likes(peer):
    class Renamed:
        def place(self, thing, top, *, times=1):
            return top / (thing.id * times)

    peer.rpc.export("renamed", Renamed(), Example)
    placed = example_on(peer, target="renamed").place(Share("i", "p", "NFS", 1), Path("/"), times=2)
    assert placed == Path("/ii")


def test_a_stream_that_breaks_off_does_not_pass_for_whole(peer):
    chunks = example_on(peer).break_off()
    assert next(chunks) == b"half"
    with pytest.raises(DriverError, match="disk failed"):
        next(chunks)


def test_a_hold_ends_with_its_block_or_its_caller(peer):
    with example_on(peer).hold():
        assert peer.example.holding.is_set()
    assert not peer.example.holding.is_set()
    unfinished = example_on(peer, dialled=(dialled := [])).hold()
    assert peer.example.holding.is_set()
    dialled[0].close()
    until(lambda: not peer.example.holding.is_set(), f"{unfinished} to end")


def test_a_caller_that_froze_loses_its_hold_and_is_told(peer):
    hold = example_on(peer).hold()
    peer.is_caller_down = True
    with pytest.raises((Unavailable, OSError)), hold:
        until(lambda: not peer.example.holding.is_set(), "the hold to end")


def test_a_caller_needs_the_key(peer, tmp_path):
    stranger = machine_with_a_key(tmp_path / "stranger")
    with pytest.raises(ssl.SSLCertVerificationError):
        example_on(peer, stranger.key_file).hold()
    trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    trusting.check_hostname, trusting.verify_mode = False, ssl.CERT_NONE
    trusting.load_cert_chain(stranger.key_file)

    def connect():
        plain = transport.socket.create_connection(transport.split_address(peer.own.address))
        with closing(plain):
            return transport.Connection(trusting.wrap_socket(plain), transport.time_limit(30))

    with pytest.raises((ssl.SSLError, ConnectionError)):
        client.proxy([Example], partial(client.call, connect, "example")).hold()
    assert not peer.example.holding.is_set()


def test_a_file_arrives_with_its_holes(peer, tmp_path):
    with (source := tmp_path / "-disk").open("wb") as file:
        file.seek(2**30)
        file.write(b"end")
    (inbox := tmp_path / "inbox").mkdir()
    sender = peer.machine.sender(peer.own.address)
    streams.unpack(sender.archive(tmp_path, source.name), inbox)
    copy = (inbox / source.name).stat()
    assert (copy.st_size, copy.st_blocks < 100) == (2**30 + 3, True)
    with pytest.raises(DriverError, match="No such file"):
        streams.unpack(sender.archive(tmp_path, "absent"), inbox)
