"""Runs `skerry` in forks of a process that has imported it, since imports are most of a start.

The server only imports. It opens no database and draws no secret, so its forks share neither.
`multiprocessing` has such a server too, but there is one for the whole program, and its forks
import the caller's main module again.
"""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import weakref
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from pathlib import Path

from skerry.cli import garbage_collection
from skerry.core.errors import SkerryError

_TIMEOUT_SECONDS = 180
_NOT_FOR_SKERRY = ("OS_", "PYTEST_CURRENT_TEST")  # These variables change from test to test.


class Fork:
    """A running command. It holds one end of a connection, and ends when the other end closes."""

    def __init__(self, arguments: Sequence[str], log: Path) -> None:
        variables = (each for each in os.environ.items() if not each[0].startswith(_NOT_FOR_SKERRY))
        server = _server_for(Path.cwd(), frozenset(variables))
        self._connection, theirs = socket.socketpair()
        self._connection.settimeout(_TIMEOUT_SECONDS)
        with theirs, log.open("wb") as output:
            socket.send_fds(server.requests, [b"\n"], [theirs.fileno(), output.fileno()])
        with self._connection.makefile("rw") as stream:
            print(json.dumps(list(arguments)), file=stream, flush=True)
            if not (answer := stream.readline()):
                raise SkerryError("Skerry did not start: its fork server has ended.")
        self._pid = int(answer)

    def has_ended(self) -> bool:
        self._connection.setblocking(False)
        try:
            return not self._connection.recv(1)
        except BlockingIOError:
            return False

    def kill(self) -> None:
        """End the command, and return once it has ended."""
        with self._connection:
            if not self.has_ended():
                with suppress(ProcessLookupError):
                    os.kill(self._pid, signal.SIGKILL)
                self._connection.settimeout(_TIMEOUT_SECONDS)
                self._connection.recv(1)


class _Server:
    def __init__(self, directory: Path, environment: dict[str, str]) -> None:
        self.requests, theirs = socket.socketpair()
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-m", __name__],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                cwd=directory,
                env=environment,
                start_new_session=True,
            )
        weakref.finalize(self, _stop, process, self.requests)


@lru_cache(maxsize=1)
def _server_for(directory: Path, variables: frozenset[tuple[str, str]]) -> _Server:
    """Imports depend on both arguments, so when either changes, a new server takes over."""
    return _Server(directory, dict(variables))


def _stop(server: subprocess.Popen[bytes], requests: socket.socket) -> None:
    requests.close()
    server.kill()
    server.wait(_TIMEOUT_SECONDS)


def _serve() -> None:
    with garbage_collection.long_lived():
        import_module("skerry.cli.up_down")
        from skerry.cli.main import main

    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # The kernel then reaps the forks.
    requests = socket.socket(fileno=os.dup(sys.stdin.fileno()))
    while descriptors := socket.recv_fds(requests, 1, 2)[1]:
        if os.fork() == 0:
            requests.close()
            sys.argv[1:] = _detach(*descriptors)
            return main()
        for each in descriptors:
            os.close(each)
    return None


def _detach(connection: int, output: int) -> list[str]:
    """Make a new fork as a newly started process would be, and return its arguments."""
    os.setsid()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    with Path(os.devnull).open() as nothing:
        for number, source in enumerate((nothing.fileno(), output, output)):
            os.dup2(source, number)
    os.close(output)
    with os.fdopen(connection, closefd=False) as stream:
        arguments: list[str] = json.loads(stream.readline())
    os.write(connection, b"%d\n" % os.getpid())
    threading.Thread(target=_exit_on_close, args=[connection], daemon=True).start()
    return arguments


def _exit_on_close(connection: int) -> None:
    with suppress(OSError):
        os.read(connection, 1)
    os._exit(1)


if __name__ == "__main__":
    _serve()
