"""A share server's smbd. It starts with the first CIFS share."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from ipaddress import ip_network
from pathlib import Path

import psutil

from skerry.core import files
from skerry.core.errors import DriverError
from skerry.host import daemons, mounts, programs
from skerry.host.requirements import Program
from skerry.share.drivers.btrfs import probes
from skerry.share.drivers.btrfs.local_server import LocalServer
from skerry.share.drivers.btrfs.smb import probe
from skerry.share.drivers.ledger.records import Entry
from skerry.share.drivers.protocol import Rule

PROGRAM = "smbd"
REQUIREMENTS = (Program(PROGRAM, "samba"),)

# Samba has no access level by host. So each address of a rule gets a link to the settings of its
# level, which the share includes by the client's address. A larger network cannot be listed so.
_MAX_LISTED = 1024
_LISTENING = ":01BD 00000000:0000 0A"  # Port 445, as /proc/net/tcp shows it.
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

    @property
    def process(self) -> psutil.Process | None:
        return self._local.daemon(PROGRAM)

    @property
    def is_needed(self) -> bool:
        return bool(self._local.exports("CIFS"))

    def has_share(self, name: str) -> bool:
        return (self._directory / "hosts" / name).exists()

    def start(self) -> None:
        if self.process or not self.is_needed:
            return
        local, exports = self._local, self._local.exports("CIFS")
        self._write(exports)
        for entry in exports:
            self._link_hosts(entry)
        (self._directory / "private").mkdir(mode=0o700, exist_ok=True)
        binds = {Path("/state"): self._directory, Path("/run/private"): self._directory / "private"}
        local.launch(
            [PROGRAM, "--foreground", "--no-process-group", *_LOGGING, "-s", CONFIG],
            self._directory / "smbd.log",
            binds | {_directory_of(entry): local.path(entry.subvolume) for entry in exports},
            {"/etc/passwd": "/state/passwd", "/etc/group": "/state/group"},
            ready=self._is_listening,
        )

    def export(self, entry: Entry, *, evict: bool = False, changed: Rule | None = None) -> None:
        """Serve an entry with its rules, and verify that for the rule that `changed`.

        Samba checks a client only when it connects, so `evict` closes the share's connections.
        """
        self._write(self._local.exports("CIFS"))
        self._link_hosts(entry)
        self.start()
        assert self.process
        mounts.inject(self.process.pid, self._local.path(entry.subvolume), _directory_of(entry))
        for user in (rule.to.lower() for rule in entry.rules if rule.kind == "user"):
            self._set_password(user)
        self._reload(entry if evict else None)
        self._verify(entry, entry.enforced, changed)

    def unexport(self, entry: Entry) -> None:
        if process := self.process:
            self._write([each for each in self._local.exports("CIFS") if each is not entry])
            self._reload(entry)
            self._verify(entry, [], None)
            mounts.remove_injected(process.pid, _directory_of(entry))
        files.remove_tree(self._directory / "hosts" / entry.name)

    @contextmanager
    def unexported(self, entry: Entry) -> Iterator[None]:
        self.unexport(entry)
        try:
            yield
        finally:
            self.export(entry)

    def _write(self, exports: list[Entry]) -> None:
        accounts = {user: _account(user) for user in self._local.record.passwords}
        passwd = {"root": 0, "nobody": 65534}
        passwd |= {name: 100_000 + int(name[1:8], 16) for name in accounts.values()}
        sections = {"global": _GLOBAL} | {entry.name: _section(entry) for entry in exports}
        texts = {
            "passwd": [
                f"{name}:x:{uid}:{min(uid, 65534)}::/:/bin/false" for name, uid in passwd.items()
            ],
            "group": ["root:x:0:", "nogroup:x:65534:"],
            "users.map": [f'!{name} = "{user}"' for user, name in accounts.items()],
            "rw.conf": _lines(_for_hosts("ALL", "rw")),
            "ro.conf": _lines(_for_hosts("ALL", "ro")),
            "smb.conf": [
                x for name, keys in sections.items() for x in (f"[{name}]", *_lines(keys))
            ],
        }
        for name, lines in texts.items():
            path, content = self._directory / name, "".join(f"{x}\n" for x in lines).encode()
            if not path.exists() or path.read_bytes() != content:
                with files.building(path) as new:
                    new.write_bytes(content)
                    new.chmod(0o644)  # smbd reads them again as the client's user.

    def _link_hosts(self, entry: Entry) -> None:
        """Make a link for each address of the narrow rules, to the settings of its level."""
        wanted: dict[str, str] = {}
        for rule in sorted(_narrow_rules(entry), key=lambda rule: ip_network(rule.to).prefixlen):
            wanted |= dict.fromkeys(map(str, ip_network(rule.to)), f"../../{rule.level}.conf")
        directory = self._directory / "hosts" / entry.name
        directory.mkdir(parents=True, exist_ok=True)
        for link in directory.iterdir():
            if wanted.get(link.name) == str(link.readlink()):
                del wanted[link.name]
            else:
                link.unlink()
        for address, target in wanted.items():
            (directory / address).symlink_to(target)

    def _set_password(self, user: str) -> None:
        password = self._local.record.passwords[user]
        marker = self._directory / "private" / f"{_account(user)}.set"
        digest = hashlib.sha256(password.encode()).digest()
        if not marker.exists() or marker.read_bytes() != digest:
            command = ("pdbedit", "-s", CONFIG, "--create", "--password-from-stdin")
            self._run_inside(*command, "--user", _account(user), stdin=f"{password}\n" * 2)
            files.write(marker, digest)

    def _reload(self, evicted: Entry | None) -> None:
        """Make every connection's process reload, and close the share `evicted`.

        A process handles its messages in order, so its answer to a ping shows that it has done so.
        """
        control = ("smbcontrol", "-s", CONFIG)
        self._run_inside(*control, "all", "reload-config")
        if evicted:
            self._run_inside(*control, "all", "close-share", evicted.name)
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
            elif rule.kind == "user":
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
        found = re.search(rf"(?m)^{_account(user)}:\d+:\w+:([0-9A-F]{{32}}):", listed)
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


def _section(entry: Entry) -> dict[str, str]:
    """Return a share's settings. All are written, because a reload keeps one that is left out."""
    users = [rule for rule in entry.enforced if rule.kind == "user"]
    wide = [
        rule for rule in entry.enforced if rule.kind == "ip" and rule not in _narrow_rules(entry)
    ]
    if wide and (users or len({rule.level for rule in wide}) > 1):
        raise DriverError(
            f"On CIFS, a rule for more than {_MAX_LISTED} addresses cannot be combined with "
            "rules by user, nor with another such rule of the other level."
        )
    section = {
        "path": str(_directory_of(entry)),
        "force user": "root",
        "create mask": "0666",
        "directory mask": "0777",
        "write list": " ".join(_account(rule.to) for rule in users if rule.level == "rw"),
    }
    if wide:
        section |= _for_hosts(" ".join(rule.to for rule in wide), wide[0].level)
    else:  # An empty list of users would admit everyone, so it names one that cannot sign in.
        names = " ".join(_account(rule.to) for rule in users) or "root"
        section |= _for_hosts("ALL", "ro") | {"guest ok": "no", "valid users": names}
    return section | {"include": f"/state/hosts/{entry.name}/%I"}


def _for_hosts(hosts: str, level: str) -> dict[str, str]:
    read_only = "yes" if level == "ro" else "no"
    return {"hosts allow": hosts, "guest ok": "yes", "valid users": "", "read only": read_only}


def _narrow_rules(entry: Entry) -> list[Rule]:
    """Return the rules by address that are small enough for each address to be listed."""
    by_address = (rule for rule in entry.enforced if rule.kind == "ip")
    return [rule for rule in by_address if ip_network(rule.to).num_addresses <= _MAX_LISTED]


def _lines(settings: Mapping[str, str]) -> list[str]:
    return [f"{key} = {value}" for key, value in settings.items()]


def _account(user: str) -> str:
    """Return a user's Unix account. Their own name may not be valid for one, or may be "root"."""
    return "u" + hashlib.sha256(user.lower().encode()).hexdigest()[:16]


def _directory_of(entry: Entry) -> Path:
    return Path("/exports", entry.name)
