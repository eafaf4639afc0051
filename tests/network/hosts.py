"""Hosts on real networks, whose sockets the test itself holds."""

import ctypes
import os
import socket
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

from skerry.host import namespaces
from skerry.network.local_ports.exec import exec_namespace
from tests.network.factories import PORTS

_CLONE_NEWNET = 0x40000000
_libc = ctypes.CDLL(None, use_errno=True)
_PATIENCE, _SILENCE = 15, 0.4  # Seconds to wait for what must come, and for what must not.


def _checked(result):
    if result:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


@contextmanager
def private_machine():
    """Move this thread, and so all that it starts, into an empty network namespace."""
    original = os.open("/proc/thread-self/ns/net", os.O_RDONLY)
    try:
        _checked(_libc.unshare(_CLONE_NEWNET))
        namespaces.configure(None, "link set dev lo up")
        yield
    finally:
        _checked(_libc.setns(original, _CLONE_NEWNET))
        os.close(original)


class Host:
    """`namespace` is None for the one that the test runs in."""

    def __init__(self, stack, namespace, ip, port=None):
        self._stack, self.namespace, self.ip, self.port = stack, namespace, ip, port
        self._listeners = {}

    @classmethod
    def on(cls, stack, cloud, subnet, user=None, **fields):
        """Make a port, as `user` would for a server, and stand behind it."""
        port = (user or cloud.demo).post(PORTS, port={"network_id": subnet["network_id"]} | fields)
        visit = exec_namespace(cloud.node.network, port["network_id"], None, port["id"])
        return cls(stack, stack.enter_context(visit), port["fixed_ips"][0]["ip_address"], port)

    @property
    def path(self):
        return f"{PORTS}/{self.port['id']}"

    def configure(self, *commands):
        """Run `ip` commands in its namespace."""
        namespaces.configure(self.namespace, *commands)

    def socket(self, kind=socket.SOCK_STREAM, family=None, protocol=0):
        own = socket.AF_INET6 if ":" in self.ip else socket.AF_INET
        make = partial(socket.socket, family or own, kind, protocol)
        made = namespaces.call_in(self.namespace, make) if self.namespace else make()
        self._stack.enter_context(made)
        made.settimeout(_PATIENCE)
        return made

    def listener(self, port):
        if port not in self._listeners:
            self._listeners[port] = self.socket()
            self._listeners[port].bind(("", port))
            self._listeners[port].listen()
        return self._listeners[port]

    def connect(self, other, port=80, *, at=None):
        """Return both ends of a connection."""
        listener, near = other.listener(port), self.socket()
        near.connect((at or other.ip, port))
        far = self._stack.enter_context(listener.accept()[0])
        far.settimeout(_PATIENCE)
        assert carries(near, far)
        assert carries(far, near)
        return near, far

    def seen_by(self, other, port=80, *, at=None):
        """Connect, and return the address that the other sees the connection come from."""
        return self.connect(other, port, at=at)[1].getpeername()[0]

    def is_cut_off_from(self, other, port=80, *, at=None):
        other.listener(port)
        with self.socket() as near:
            near.settimeout(_SILENCE)
            return near.connect_ex((at or other.ip, port)) != 0

    def datagram_reaches(self, other, *, source=None, ports=(4000, 4001), expected):
        """Send one way only, from any address, as one who forges it would."""
        with self.socket(socket.SOCK_DGRAM) as near, other.socket(socket.SOCK_DGRAM) as far:
            far.bind(("", ports[1]))
            near.setsockopt(socket.SOL_IP, socket.IP_TRANSPARENT, 1)
            near.bind((source or self.ip, ports[0]))
            near.connect((other.ip, ports[1]))
            return carries(near, far, expected=expected)

    def pings(self, address, *, expected):
        request = bytes([8, 0, 0xF7, 0xFF, 0, 0, 0, 0])
        with self.socket(socket.SOCK_RAW, protocol=socket.IPPROTO_ICMP) as raw:
            raw.settimeout(_PATIENCE if expected else _SILENCE)
            raw.sendto(request, (address, 0))
            with suppress(TimeoutError):
                return raw.recv(100)[20] == 0
        return False


def carries(sender, receiver, *, expected=True):
    receiver.settimeout(_PATIENCE if expected else _SILENCE)
    sender.send(b"x")
    with suppress(TimeoutError):
        return receiver.recv(1) == b"x"
    return False


@contextmanager
def hosts_of(cloud):
    """Yield a function that adds a `Host`, all of which leave before the cloud's audit."""
    with ExitStack() as stack:
        yield lambda *where, **fields: Host.on(stack, cloud, *where, **fields)
