"""A share server's smbd. It starts with the first CIFS share."""

import hashlib
import math
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import psutil

from skerry.core import files
from skerry.core.errors import DriverError
from skerry.host import daemons, mounts, processes, programs
from skerry.host.requirements import Program
from skerry.share.drivers.btrfs import probes
from skerry.share.drivers.btrfs.local_server import LocalServer
from skerry.share.drivers.btrfs.security import name_service, workspace
from skerry.share.drivers.btrfs.smb import (
    clients,
    domain,
    free_space,
    names,
    owners,
    previous_versions,
    probe,
    sections,
)
from skerry.share.drivers.btrfs.smb.accounts import Accounts
from skerry.share.drivers.ledger.records import Entry
from skerry.share.drivers.protocol import Rule

PROGRAM = "smbd"
REQUIREMENTS = (Program(PROGRAM, "samba"),)

_LISTENING = ":01BD 00000000:0000 0A"  # Port 445, as /proc/net/tcp shows it.
_MEMBER_SECONDS = 3
CONFIG = "/state/smb.conf"
# It makes a directory for core files beside its logs, and reports errors at every start otherwise.
_LOGGING = ("--debug-stdout", "--log-basename=/run")
_GLOBAL = {
    "server role": "standalone server",
    "netbios name": "SKERRY",
    "disable netbios": "yes",
    "smb ports": "445",
    "private dir": "/run/private",
    "lock directory": "/run",
    "state directory": "/run",
    "cache directory": "/run",
    "pid directory": "/run",
    "ncalrpc dir": "/run/ncalrpc",
    "username map": "/state/users.map",
    "map to guest": "bad user",
    "load printers": "no",
    "disable spoolss": "yes",
    "printcap name": "/dev/null",
    "enable core files": "no",
}


class Samba:
    """A server's smbd. Its files are written from the ledger, so a restart needs only that."""

    def __init__(self, local: LocalServer) -> None:
        self._local = local
        self._directory = local.directory / "smb"
        self._accounts = Accounts(local)

    @property
    def process(self) -> psutil.Process | None:
        return self._local.daemon(PROGRAM)

    @property
    def is_needed(self) -> bool:
        return bool(self._served)

    @property
    def _served(self) -> list[Entry]:
        return names.servable(self._local.exports("CIFS"))

    def has_share(self, name: str) -> bool:
        return names.is_valid(name) and self._hosts(name).exists()

    def start(self) -> None:
        if self.process or not self.is_needed:
            return
        local, exports = self._local, self._served
        for entry in exports:
            self._prepare(entry)
        self._write(exports)
        (self._directory / "private").mkdir(mode=0o700, exist_ok=True)
        binds = {Path("/state"): self._directory, Path("/run/private"): self._directory / "private"}
        for entry in exports:
            binds |= sections.mounts_of(local, entry)
        command = [PROGRAM, "--foreground", "--no-process-group", *_LOGGING, "-s", CONFIG]
        options = ["--dir", str(names.EXPORTS)]  # Otherwise only root could enter it.
        if local.record.memberships:
            binds |= name_service.binds(local, self._directory, {})
        if local.record.windows_domain:
            binds |= domain.binds(local, self._directory)
            command, options = [*domain.COMMAND_PREFIX, *command], [*options, *domain.OPTIONS]
        # Without its directory server smbd starts slowly, which must not hold up `skerry up`.
        deadline = time.monotonic() + (_MEMBER_SECONDS if local.record.memberships else math.inf)
        local.launch(
            command,
            self._directory / "smbd.log",
            binds,
            {"/etc/passwd": "/state/passwd", "/etc/group": "/state/group"},
            ready=lambda: self._is_listening() or (time.monotonic() > deadline and self.process),
            options=options,
        )

    def export(self, entry: Entry, *, evict: bool = False, changed: Rule | None = None) -> None:
        """Serve an entry with its rules, and verify that for the rule that `changed`.

        Samba checks a client only when it connects, so `evict` closes the share's connections.
        """
        names.require_servable(entry, self._served)
        if changed and changed.kind == "user" and changed in entry.rules:
            self._accounts.look_up(changed.to)
        self._prepare(entry)
        self._write(self._served)
        self.start()
        assert self.process
        for inside in (names.EXPORTS, Path("/etc")):  # The first release kept them to root.
            (processes.root(self.process) / inside.name).chmod(0o755)
        for inside, path in sorted(sections.mounts_of(self._local, entry).items()):
            mounts.inject(self.process.pid, path, inside)
        users = {rule.to.lower() for rule in entry.rules if rule.kind == "user"}
        for user in users & self._local.record.passwords.keys():
            self._set_password(user)
        self._reload(entry if evict else None)
        self._verify(entry, entry.enforced, changed)

    def unexport(self, entry: Entry) -> None:
        if not names.is_valid(entry.name) or names.namesake(entry, self._served):
            return  # It was never served.
        if process := self.process:
            self._write([each for each in self._served if each is not entry])
            self._reload(entry)
            self._verify(entry, [], None)
            mounts.remove_injected(process.pid, names.directory_of(entry))  # The rest are shared.
        free_space.remove(self._local, entry)
        files.remove_tree(self._hosts(entry.name))

    @contextmanager
    def unexported(self, entry: Entry) -> Iterator[None]:
        self.unexport(entry)
        try:
            yield
        finally:
            self.export(entry)

    def _hosts(self, name: str) -> Path:
        return self._directory / "hosts" / name

    def _prepare(self, entry: Entry) -> None:
        owners.mark_if_open(self._local, entry)
        clients.link_hosts(entry, self._hosts(entry.name))
        previous_versions.prepare(self._local, entry)
        free_space.prepare(self._local, entry)

    def _write(self, exports: list[Entry]) -> None:
        shares = {entry.name: sections.settings_of(self._local, entry) for entry in exports}
        shares = {"global": _GLOBAL | domain.global_settings(self._local)} | shares
        texts = {
            "passwd": self._accounts.passwd(),
            "group": workspace.GROUP,
            "users.map": self._accounts.name_map(),
            "rw.conf": _lines(clients.for_hosts("ALL", "rw")),
            "ro.conf": _lines(clients.for_hosts("ALL", "ro")),
            "smb.conf": [
                line for name, keys in shares.items() for line in (f"[{name}]", *_lines(keys))
            ],
        }
        for name, lines in texts.items():
            path, content = self._directory / name, workspace.text_of(lines)
            if not path.exists() or path.read_bytes() != content:
                with files.building(path) as new:
                    new.write_bytes(content)
                    new.chmod(0o644)  # smbd reads them again as the client's user.

    def _set_password(self, user: str) -> None:
        password, account = self._local.record.passwords[user], self._accounts.of(user)
        marker = self._directory / "private" / f"{account}.set"
        digest = hashlib.sha256(password.encode()).digest()
        if not marker.exists() or marker.read_bytes() != digest:
            command = ("pdbedit", "-s", CONFIG, "--create", "--password-from-stdin")
            self._run_inside(*command, f"--user={account}", stdin=f"{password}\n" * 2)
            files.write(marker, digest)

    def _reload(self, evicted: Entry | None) -> None:
        """Make every connection's process reload, and close the share `evicted`.

        A process handles its messages in order, so its answer to a ping shows that it has done so.
        """
        programs.wait_for(lambda: self._is_listening() or not self.process, "Samba to listen", 120)
        control = ("smbcontrol", "-s", CONFIG)
        self._run_inside(*control, "all", "reload-config")
        if evicted:
            self._run_inside(*control, "--", "all", "close-share", evicted.name)
        for process, inner_pid in self._connections():
            try:
                self._run_inside(*control, "--timeout", "10", inner_pid, "ping")
            except DriverError:
                daemons.terminate([process])  # It is stuck or gone, and must not keep old rules.

    def _verify(self, entry: Entry, expected: Sequence[Rule], changed: Rule | None) -> None:
        """Raise unless the running server treats the clients of a share as `expected` says."""
        record = self._local.record
        for rule in probes.rules_to_check(entry.rules, changed):
            if rule.kind == "ip":
                address, login = probes.address_in(record, rule.to, entry.rules), None
            elif rule.kind == "user" and not record.windows_domain:  # Skerry has their passwords.
                address, login = probes.unlisted_address(record, entry.rules), self._login(rule.to)
            else:
                continue
            if address is None:
                continue
            own = (each for each in expected if login and each.to.lower() == rule.to.lower())
            deciding = next(own, None) or probes.rule_for(expected, address)
            probe_share = partial(probe.access_level, share=entry.name, login=login)
            who = f"the user {rule.to}" if login else str(address)
            probes.require(
                record, 445, address, probe_share, deciding.level if deciding else "none", who
            )

    def _login(self, user: str) -> probe.Login:
        """Return a user's credentials. One whose account is gone gets a password that is wrong."""
        listed = self._run_inside("pdbedit", "-s", CONFIG, "--list", "--smbpasswd-style")
        account = re.escape(self._accounts.of(user))
        found = re.search(rf"(?mi)^{account}:\d+:\w+:([0-9A-F]{{32}}):", listed)
        return probe.Login(user, bytes.fromhex(found[1]) if found else bytes(16))

    def _connections(self) -> Iterator[tuple[psutil.Process, str]]:
        """Yield the process of each connection, with its id inside the sandbox."""
        assert self.process
        for child in self.process.children():
            with suppress(psutil.NoSuchProcess, OSError):
                status = Path(f"/proc/{child.pid}/status").read_text()
                if child.name() not in ("smbd-notifyd", "cleanupd", "smbd-cleanupd"):
                    yield child, re.findall(r"NSpid:.*\s(\d+)", status)[0]

    def _run_inside(self, *command: str, stdin: str = "") -> str:
        if (process := self.process) is None:
            raise DriverError("Samba has ended unexpectedly.")
        enter = ("nsenter", "-t", str(process.pid), "-m", "-p", "-n")
        return programs.run(*enter, *command, stdin=stdin)

    def _is_listening(self) -> bool:
        with suppress(OSError):
            if process := self.process:
                return _LISTENING in Path(f"/proc/{process.pid}/net/tcp").read_text()
        return False


def _lines(settings: Mapping[str, str]) -> list[str]:
    return [f"{key} = {value}" for key, value in settings.items()]
