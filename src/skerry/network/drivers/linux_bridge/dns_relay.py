"""A program that carries one network's DNS queries to the upstream resolvers.

A network's namespace has no path to the machine's network. This program listens on loopback inside
that namespace, where only the network's resolver can reach it, and sends from the machine's own
namespace. It does not parse what it carries. It imports only the standard library, to stay small.

Usage: dns_relay.py NAMESPACE_FILE PORT=UPSTREAM...
"""

import ctypes
import os
import pwd
import select
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

READY = "relaying"

_CLONE_NEWNET = 0x40000000
_DNS_PORT = 53
_TIMEOUT_SECONDS = 10
_LARGEST_MESSAGE = 65535
_free_threads = threading.BoundedSemaphore(512)


def main(namespace_file: str, *relays: str) -> None:
    machine = os.open("/proc/self/ns/net", os.O_RDONLY)
    upstreams = dict(relay.split("=") for relay in relays)
    _enter(os.open(namespace_file, os.O_RDONLY))
    listeners = {ip: _listen(int(port)) for port, ip in upstreams.items()}
    _enter(machine)
    handlers: dict[socket.socket, Callable[[], None]] = {}
    for ip, (udp, tcp) in listeners.items():
        handlers[udp] = partial(_receive_datagram, udp, ip)
        handlers[tcp] = partial(_accept_connection, tcp, ip)
    _drop_root()
    print(READY, flush=True)
    while True:
        for listener in select.select(list(handlers), [], [])[0]:
            with suppress(OSError):
                handlers[listener]()


def _enter(namespace: int) -> None:
    if ctypes.CDLL(None, use_errno=True).setns(namespace, _CLONE_NEWNET):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _listen(port: int) -> tuple[socket.socket, socket.socket]:
    udp = socket.socket(type=socket.SOCK_DGRAM)
    udp.bind(("127.0.0.1", port))
    return udp, socket.create_server(("127.0.0.1", port))


def _drop_root() -> None:
    nobody = pwd.getpwnam("nobody")
    os.setgroups([])
    os.setgid(nobody.pw_gid)
    os.setuid(nobody.pw_uid)


def _connect(ip: str, kind: socket.SocketKind) -> socket.socket:
    # As bytes, the address needs no codec, which could not be imported without root.
    found = socket.getaddrinfo(ip.encode(), _DNS_PORT, type=kind, flags=socket.AI_NUMERICHOST)
    family, *_, address = found[0]
    upstream = socket.socket(family, kind)
    upstream.settimeout(_TIMEOUT_SECONDS)
    try:
        upstream.connect(address)
    except OSError:
        upstream.close()
        raise
    return upstream


def _receive_datagram(listener: socket.socket, ip: str) -> None:
    query, client = listener.recvfrom(_LARGEST_MESSAGE)

    def exchange() -> None:
        with _connect(ip, socket.SOCK_DGRAM) as upstream:
            upstream.send(query)
            listener.sendto(upstream.recv(_LARGEST_MESSAGE), client)

    _in_background(exchange)


def _accept_connection(listener: socket.socket, ip: str) -> None:
    client, _ = listener.accept()

    def exchange() -> None:
        with client, _connect(ip, socket.SOCK_STREAM) as upstream:
            client.settimeout(_TIMEOUT_SECONDS)
            other_end = {client: upstream, upstream: client}
            while readable := select.select(list(other_end), [], [], _TIMEOUT_SECONDS)[0]:
                if not (data := readable[0].recv(_LARGEST_MESSAGE)):
                    return
                other_end[readable[0]].sendall(data)

    if not _in_background(exchange):
        client.close()


def _in_background(exchange: Callable[[], None]) -> bool:
    """Return false if too many exchanges are under way. The client will ask again."""

    def run() -> None:
        try:
            with suppress(OSError):  # An upstream that is silent or away gives no answer.
                exchange()
        finally:
            _free_threads.release()

    if is_admitted := _free_threads.acquire(blocking=False):
        threading.Thread(target=run, daemon=True).start()
    return is_admitted


if __name__ == "__main__":
    main(*sys.argv[1:])
