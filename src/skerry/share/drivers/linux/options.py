"""The `driver_options` of a back end that has the `linux` driver."""

from dataclasses import dataclass
from pathlib import Path

from skerry.core.errors import Invalid
from skerry.share.drivers.protocol import DriverSetup

DEFAULT_POOLS = "/srv/skerry"


@dataclass(frozen=True)
class Options:
    ssh_config: str | None
    host: str | None  # The one machine of a back end without share servers.
    directories: dict[str, str]  # By pool, where new shares are made on each machine.


def read_options(setup: DriverSetup) -> Options:
    given, subject = setup.options, f"The share back end {setup.backend}"
    keys = {pool: f"{pool}_directory" for pool in setup.pools}
    known = ["ssh_config", "host", *keys.values()]
    if unknown := sorted(given.keys() - known):
        raise Invalid(f"{subject} has no driver option '{unknown[0]}'. It has: {', '.join(known)}.")
    if ("host" in given) == setup.handles_servers:
        raise Invalid(
            f"{subject} needs either driver_handles_share_servers = true, or the driver option "
            "'host' with the SSH host name of its one machine."
        )
    for key in given.keys() - {"host"}:
        if not given[key].startswith(("/", "~/") if key == "ssh_config" else "/"):
            raise Invalid(f"{subject} needs an absolute path as '{key}', not '{given[key]}'.")
    config = str(Path(given["ssh_config"]).expanduser()) if "ssh_config" in given else None
    directories = {pool: given.get(key, f"{DEFAULT_POOLS}/{pool}") for pool, key in keys.items()}
    return Options(config, given.get("host"), directories)
