"""Running a file server where it sees its own data, the machine's programs, and nothing else."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from skerry.host import namespaces
from skerry.host.programs import Argument
from skerry.host.requirements import Program

REQUIREMENT = Program("bwrap", "bubblewrap")

# The capabilities for acting as any user on any file, but not for mounts, modules or devices.
_CAPABILITIES = [
    "CHOWN",
    "DAC_OVERRIDE",
    "DAC_READ_SEARCH",
    "FOWNER",
    "FSETID",
    "KILL",
    "LEASE",
    "NET_BIND_SERVICE",
    "SETGID",
    "SETPCAP",
    "SETUID",
    "SYS_RESOURCE",
]

# The machine's programs, and empty places where they expect to write.
SYSTEM = (
    *("--unshare-ipc", "--ro-bind", "/usr", "/usr", "--chdir", "/"),
    *(
        word
        for name in ("bin", "sbin", "lib", "lib64")
        for word in ("--symlink", f"usr/{name}", f"/{name}")
    ),
    *("--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--tmpfs", "/run"),
)


def prefix(
    namespace: str,
    binds: Mapping[Path, Path],
    links: Mapping[str, str],
    options: Sequence[Argument] = (),
) -> list[Argument]:
    """Return the command prefix of a sandbox. `binds` and `links` are keyed by the path inside.

    `options` are further ones of bwrap.
    """
    command: list[Argument] = [*namespaces.enter(namespace), "bwrap", "--cap-drop", "ALL"]
    for capability in _CAPABILITIES:
        command += ["--cap-add", f"CAP_{capability}"]
    command += ["--unshare-pid", "--as-pid-1", *SYSTEM, "--dir", "/etc", *options]
    command += ["--ro-bind-try", "/etc/netconfig", "/etc/netconfig"]
    for inside, target in links.items():
        command += ["--symlink", target, inside]
    for path, source in sorted(binds.items()):  # A share that has lost its data stops no other.
        command += ["--bind-try", source, path]
    return command
