"""Running a dnsmasq that keeps no state, so that a change of its configuration is a restart."""

from collections.abc import Iterable
from pathlib import Path

from skerry.core import files
from skerry.host import namespaces
from skerry.host.daemons import Daemons

_OPTIONS = (
    "port=0",  # DNS has a dnsmasq of its own, which these changes do not restart.
    "pid-file=",
    "leasefile-ro",
    "log-facility=-",
)


def keep_running(
    daemons: Daemons, key: str, namespace: str, directory: Path, options: Iterable[str]
) -> None:
    wanted = "".join(f"{line}\n" for line in (*_OPTIONS, *options)).encode()
    path = directory / "dnsmasq.conf"
    if daemons.is_running(key):
        if path.exists() and path.read_bytes() == wanted:
            return
        daemons.stop(key)
    files.write(path, wanted, durable=False)
    log = path.with_suffix(".log")
    command = ["dnsmasq", "--keep-in-foreground", f"--conf-file={path.name}"]
    daemons.start(
        key,
        [*namespaces.enter(namespace), *command],
        log,
        ready=lambda: b"started, version" in log.read_bytes(),
    )


def ipv6_nameservers(servers: Iterable[str]) -> list[str]:
    return [f"[{server}]" for server in dict.fromkeys(servers) if ":" in server]
