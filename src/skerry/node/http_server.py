"""The HTTP server. It runs inside this process, so no worker can outlive a kill."""

import asyncio
import ipaddress
import resource
import signal
import socket
from collections.abc import Callable
from contextlib import suppress

from granian.constants import HTTPModes, Interfaces, SSLProtocols
from granian.server.embed import Server

from skerry.core.errors import Invalid, Unavailable
from skerry.http.app import Asgi
from skerry.node import tls
from skerry.node.settings import Settings, split_address

_DRAIN_SECONDS = 3
_MAX_CONNECTIONS = 4096


class Listener:
    """A listening address, reserved from now until it is served. Port 0 takes any free port."""

    def __init__(self, settings: Settings) -> None:
        self.host, port = split_address(settings.listen)
        self._tls = tls.load(settings)
        if not (
            self._tls or settings.allow_plain_http or ipaddress.ip_address(self.host).is_loopback
        ):
            raise Invalid(
                f"On {self.host}, passwords and tokens would cross the network in the clear. "
                "Give --tls-cert and --tls-key, or accept that with --allow-plain-http."
            )
        self._reservation = self._bind(port)
        self.port: int = self._reservation.getsockname()[1]

    @property
    def origin(self) -> str:
        """The URL by which a client on this machine reaches the server."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        scheme = "https" if self._tls else "http"
        return (
            f"{scheme}://[{host}]:{self.port}" if ":" in host else f"{scheme}://{host}:{self.port}"
        )

    def serve(self, application: Asgi, on_ready: Callable[[], object]) -> None:
        """Serve requests until SIGTERM or Ctrl-C."""
        if self._is_taken():
            self._reservation.close()  # On macOS, the reservation keeps Granian out as well.
            self._bind(self.port).close()  # Granian would share the port with another listener.
        _raise_file_limit(4 * _MAX_CONNECTIONS)
        asyncio.run(self._serve(application, on_ready))

    def _bind(self, port: int) -> socket.socket:
        bound = socket.socket(socket.AF_INET6 if ":" in self.host else socket.AF_INET)
        bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            bound.bind((self.host, port))
        except OSError as error:
            bound.close()
            raise Unavailable(
                f"Cannot listen on {self.host}:{port}: {error.strerror}. "
                "Choose another address with --listen."
            ) from None
        return bound

    async def _serve(self, application: Asgi, on_ready: Callable[[], object]) -> None:
        server = Server(
            application,
            address=self.host,
            port=self.port,
            interface=Interfaces.ASGINL,
            http=HTTPModes.http1,
            websockets=True,
            backlog=_MAX_CONNECTIONS,
            log_enabled=False,
            ssl_cert=self._tls.certificate if self._tls else None,
            ssl_key=self._tls.key if self._tls else None,
            ssl_protocol_min=SSLProtocols.tls12,
        )
        stopping = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stopping.set)
        serving = asyncio.create_task(server.serve())
        serving.add_done_callback(lambda _: stopping.set())
        while not (stopping.is_set() or self._is_taken()):
            await asyncio.sleep(0.005)
        if not stopping.is_set():
            on_ready()
        await stopping.wait()
        server.stop()  # type: ignore[no-untyped-call]
        with suppress(TimeoutError):  # A client that holds its connection open must not delay us.
            await asyncio.wait_for(serving, _DRAIN_SECONDS)

    def _is_taken(self) -> bool:
        try:
            self._bind(self.port).close()
        except Unavailable:
            return True
        return False


def _raise_file_limit(wanted: int) -> None:
    """Raise the limit on open files, or idle connections could leave none for the database."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if hard != resource.RLIM_INFINITY:
        wanted = min(wanted, hard)
    while soft != resource.RLIM_INFINITY and wanted > soft:
        try:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
            return
        except ValueError:  # macOS reports no hard limit, and enforces one all the same.
            wanted //= 2
