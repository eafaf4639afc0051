"""The TCP port on which a node accepts the calls of the others."""

import logging
import socket
import socketserver
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from skerry.cluster.cluster import Cluster
from skerry.core.errors import Unavailable
from skerry.host.rpc import transport

log = logging.getLogger(__name__)


class RpcListener(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    block_on_close = False
    request_queue_size = 256

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        host, port = transport.split_address(cluster.own.address or "")
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            super().__init__((host, port), socketserver.BaseRequestHandler)
        except OSError as error:
            raise Unavailable(
                f"Cannot listen for other nodes on {host}:{port}: {error.strerror}. "
                "--advertise must name an address of this machine, and a free port."
            ) from None

    @contextmanager
    def serving(self) -> Iterator[None]:
        threading.Thread(target=self.serve_forever, name="peers", daemon=True).start()
        try:
            yield
        finally:
            self.shutdown()
            self.server_close()

    def finish_request(self, request: Any, client_address: Any) -> None:
        try:
            with closing(transport.accept(request, self._cluster.machine.key_file)) as caller:
                self._cluster.rpc.answer(caller)
        except OSError as error:
            log.info("A call from %s was refused or broke off: %s", client_address[0], error)
