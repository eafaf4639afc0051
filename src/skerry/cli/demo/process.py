"""`skerry up` as a child process, and the other commands against it."""

import re
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from skerry.cli.client import Client, until
from skerry.core.errors import SkerryError
from skerry.host import programs
from skerry.node.state_directory import StateDirectory

NO_DNS_FORWARDING = "network.dns_upstreams=[]"


class SkerryProcess:
    """Its guests' DNS queries are not forwarded, unless `arguments` names upstream resolvers."""

    program: Sequence[str] = (sys.executable, "-m", "skerry")

    def __init__(self, state_dir: Path, arguments: Sequence[str] = ()) -> None:
        self.state = StateDirectory(state_dir)
        self.log = state_dir.with_suffix(".log")
        self._defaults: Sequence[str] = ("--set", NO_DNS_FORWARDING)
        self._arguments = arguments
        self._listen = "127.0.0.1:0"
        self._child: subprocess.Popen[bytes] | None = None

    @property
    def pid(self) -> int:
        assert self._child, "it has not been started"
        return self._child.pid

    def launch(self) -> subprocess.Popen[bytes]:
        """Start `skerry up` on a free port, or on the same port as before after a restart."""
        command = self._command(*self._up())
        with self.log.open("wb") as log:
            self._child = subprocess.Popen(
                programs.tied_to_skerry(command),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        return self._child

    def start(self) -> None:
        self.launch()
        self.await_serving()

    def await_serving(self) -> None:
        child = self._child
        assert child, "it has been launched"
        self._await_greeting(lambda: child.poll() is not None)

    def stop(self, *, kill: bool = False) -> None:
        """End the control plane only."""
        if self._child:
            self._child.kill() if kill else self._child.terminate()
            self._child.wait(timeout=60)

    def down(self) -> str:
        try:
            return self.run("down") if self.state.last_settings() else ""
        finally:
            self.stop()

    def run(self, *arguments: str) -> str:
        """Run another command on this cloud, and return what it printed."""
        return programs.run(*self._command(*arguments), timeout=600)

    def client(self, cloud: str) -> Client:
        return Client(Client.auth_of(self.state, cloud))

    def _up(self) -> list[str]:
        return ["up", "--listen", self._listen, *self._defaults, *self._arguments]

    def _await_greeting(self, has_ended: Callable[[], bool]) -> None:
        told = self.log.read_text
        until(lambda: has_ended() or "is up at" in told(), "Skerry", longest_pause=0.01)
        if has_ended():
            raise SkerryError(f"Skerry did not start: {programs.gist(told())}")
        self._listen = re.findall(r"is up at \w+://(.*?),", told())[0]

    def _command(self, *arguments: str) -> list[str]:
        return ["env", f"SKERRY_STATE_DIR={self.state.path}", *self.program, *arguments]
