"""`skerry net`."""

import os
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from skerry.cli import opening
from skerry.core.errors import Invalid
from skerry.host import namespaces, programs
from skerry.network import visitors
from skerry.network.service import NetworkService


def execute(state_dir: Path | None, network: str, ip: str | None, command: Sequence[str]) -> int:
    """Return the command's exit status. It is the operator's own, so it has no time limit."""
    with _real_networks(state_dir) as service, visitors.visit(service, network, ip) as namespace:
        child = subprocess.Popen(
            programs.tied_to_skerry([*namespaces.enter(namespace), "--", *command]),
            env=os.environ | {"PATH": programs.SEARCH_PATH},
        )
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # The terminal sends it to the child too.
        for number in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda received, _: child.send_signal(received))
        status = child.wait()
    return status if status >= 0 else 128 - status


@contextmanager
def _real_networks(state_dir: Path | None) -> Iterator[NetworkService]:
    with opening.existing(state_dir) as cloud:
        if cloud.settings.simulate:
            raise Invalid("This cloud is simulated, so its networks carry no traffic.")
        yield cloud.network
