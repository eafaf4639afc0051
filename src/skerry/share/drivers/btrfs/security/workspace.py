"""The files that a share server keeps for one security service, and the programs that read them.

Those programs run in a sandbox in the server's network namespace. So they dial nothing from this
machine's network, and see neither its resolver nor its Kerberos or LDAP settings.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from skerry.core import files
from skerry.core.errors import DriverError
from skerry.core.json_store import JsonStore
from skerry.host import programs, sandbox
from skerry.host.programs import Argument
from skerry.share.drivers import security_settings
from skerry.share.drivers.btrfs.local_server import LocalServer
from skerry.share.drivers.joining import SecurityService
from skerry.share.drivers.ledger.records import Membership

Etc = Mapping[str, Sequence[str]]  # The lines of each file in /etc.

PASSWD = ("root:x:0:0::/:/bin/false", "nobody:x:65534:65534::/:/bin/false")
GROUP = ("root:x:0:", "nogroup:x:65534:")
TIMED_OUT = "did not finish within"

_SECONDS = 30


class Workspace:
    """A directory. Its `etc` is the programs' /etc, and its `run` holds their daemon's sockets."""

    def __init__(self, local: LocalServer, directory: Path) -> None:
        self.local = local
        self.directory = directory
        self.etc, self.run, self.private = (directory / x for x in ("etc", "run", "private"))

    @classmethod
    def of(cls, local: LocalServer, kind: str) -> "Workspace":
        return cls(local, local.directory / "security" / kind)

    @classmethod
    @contextmanager
    def temporary(cls, local: LocalServer) -> Iterator["Workspace"]:
        """Yield one for a trial. What a crash leaves of it goes when the server is deleted."""
        (parent := local.directory / "security").mkdir(mode=0o700, parents=True, exist_ok=True)
        with TemporaryDirectory(dir=parent) as directory:
            yield cls(local, Path(directory))

    def configure(self, service: SecurityService, etc: Etc) -> None:
        self.directory.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.private.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.run.mkdir(exist_ok=True)
        self.run.chmod(0o755)  # A file server looks names up as its client's user.
        for name, lines in self._with_basics(service, etc).items():
            files.write(self.etc / name, text_of(lines))

    def is_configured(self, service: SecurityService, etc: Etc) -> bool:
        wanted = {self.etc / name: lines for name, lines in self._with_basics(service, etc).items()}
        return all(path.exists() and path.read_bytes() == text_of(wanted[path]) for path in wanted)

    def call(
        self,
        *command: str,
        stdin: str = "",
        environment: Mapping[str, str] | None = None,
        accept: Sequence[int] = (0,),
    ) -> str:
        """Run a program to its end. A password belongs in `stdin` or `environment`."""
        options = (*self._options(), "--die-with-parent")
        confined = (
            *sandbox.prefix(self.local.record.namespace, self._binds(), {}, options),
            *command,
        )
        try:
            ended = programs.capture(
                *confined, stdin=stdin.encode(), timeout=_SECONDS, environment=environment
            )
        except DriverError:
            raise DriverError(f"{command[0]} {TIMED_OUT} {_SECONDS} seconds.") from None
        printed, complaints = (x.decode(errors="replace") for x in (ended.stdout, ended.stderr))
        if ended.returncode not in accept:  # `net` gives its reasons on either stream.
            raise DriverError(f"{command[0]} failed: {programs.gist(complaints + printed)}")
        return printed

    def launch(self, command: Sequence[Argument], socket: str) -> None:
        """Start the service's daemon unless it runs, and wait until it has made its socket."""
        if not self.local.daemon(program := str(command[0])):
            (self.run / socket).unlink(missing_ok=True)
            log, ready = self.directory / f"{program}.log", (self.run / socket).exists
            self.local.launch(command, log, self._binds(), {}, ready, self._options())

    def _binds(self) -> dict[Path, Path]:
        sockets = dict.fromkeys((Path("/run/samba"), Path("/var/run/nslcd")), self.run)
        return {Path("/etc"): self.etc, Path("/run/private"): self.private, **sockets}

    def _options(self) -> tuple[str, ...]:
        # They read what a tenant's server sends, and need no power over files.
        powers = ("--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID")
        return (*powers, "--unshare-uts", "--hostname", self.local.record.host_name)

    def _with_basics(self, service: SecurityService, etc: Etc) -> Etc:
        resolvers = [f"nameserver {each}" for each in security_settings.name_servers(service)]
        return {
            "passwd": PASSWD,
            "group": GROUP,
            "resolv.conf": [*resolvers, "options timeout:2 attempts:2"],
            **etc,
        }


def stored_memberships(local: LocalServer) -> JsonStore[Membership]:
    """Return the copies by type, without which a rebuilt ledger could drop Kerberos unnoticed."""
    return JsonStore(local.directory / "security", Membership)


@contextmanager
def explaining(causes: Mapping[str, str], otherwise: str) -> Iterator[None]:
    """Begin a program's error with its cause. `causes` is keyed by a pattern of what it prints."""
    try:
        yield
    except DriverError as error:
        found = (text for pattern, text in causes.items() if re.search(pattern, str(error)))
        raise DriverError(f"{next(found, otherwise)} {error}") from None


def text_of(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()
