"""Relaying bytes between two sockets."""

import socket
import threading
from contextlib import ExitStack

import pytest

from skerry.host import relay


@pytest.fixture
def relayed():
    """Two sockets, and the thread that relays between them."""
    with ExitStack() as stack:
        left, first, second, right = map(
            stack.enter_context, (*socket.socketpair(), *socket.socketpair())
        )
        thread = threading.Thread(target=relay.relay, args=[first, second], daemon=True)
        thread.start()
        left.settimeout(30)
        right.settimeout(30)
        yield left, right, thread


def fill(end):
    end.settimeout(0.5)
    with pytest.raises(TimeoutError):
        end.sendall(bytes(32 << 20))


def test_what_was_sent_before_a_close_arrives(relayed):
    left, right, thread = relayed
    left.sendall(b"last words")
    left.close()
    thread.join(30)
    assert (thread.is_alive(), right.recv(100)) == (False, b"last words")


def test_a_full_direction_does_not_block_the_other(relayed):
    left, right, _ = relayed
    fill(left)
    right.sendall(b"reply")
    left.settimeout(30)
    assert left.recv(100) == b"reply"


def test_an_end_that_reads_nothing_is_given_up(relayed, monkeypatch):
    left, _, thread = relayed
    fill(left)
    assert thread.is_alive()
    monkeypatch.setattr(relay, "_STALL_SECONDS", 0.1)
    thread.join(30)
    assert not thread.is_alive()
